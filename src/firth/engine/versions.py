"""What decides a fit's last bits."""

import platform
from functools import cache
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_info


@cache
def library_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("firth", "NumPy", "SciPy", "Numba", "scikit-learn", "Polars")}
    return libraries | {"Python": platform.python_version()}


@cache
def processor_type() -> str:
    """The code paths that NumPy and its BLAS have chosen for this processor."""
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    kernels = {library["architecture"] for library in threadpool_info() if library.get("architecture")}
    return " ".join([platform.machine(), *sorted(kernels), *extensions])
