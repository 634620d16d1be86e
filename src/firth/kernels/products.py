"""A sparse matrix times a dense one."""

import numpy as np

from firth.kernels.jit import kernel
from firth.kernels.simd import LANES, fma, load, splat, store


@kernel
def sparse_times_dense(
    offsets: np.ndarray, columns: np.ndarray, cells: np.ndarray, dense: np.ndarray, out: np.ndarray
) -> None:
    """out[:] = csr_matrix((cells, columns, offsets)) @ dense, in float32, for rows of whole vectors."""
    width = dense.shape[1]
    for row in range(len(offsets) - 1):
        for panel in range(0, width, LANES):
            sums = splat(0.0)
            for cell in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                sums = fma(splat(cells[cell]), load(dense, columns[cell] * width + panel), sums)
            store(out, row * width + panel, sums)
