"""Private copies of the rows that each shard needs for one round, and the merging of their changes."""

import numpy as np

from firth.kernels.jit import kernel, step
from firth.kernels.simd import LANES, fma, load, prefetch, splat, store, total

u64, f32 = np.uint64, np.float32

_ROWS_AHEAD = 4


@kernel
def copy_rows(model: np.ndarray, rows: np.ndarray, copies: np.ndarray, slots: np.ndarray) -> None:
    """copies[: len(rows)] = model[rows]; slots[rows] = arange(len(rows))"""
    width = model.shape[1]
    for slot in range(len(rows)):
        row, coming = rows[slot], rows[min(slot + _ROWS_AHEAD, len(rows) - 1)]
        slots[row] = slot
        for j in range(0, width, LANES):
            prefetch(model, coming * width + j)
            store(copies, slot * width + j, load(model, row * width + j))


@kernel
def merge_rows(
    model: np.ndarray, rows: np.ndarray, copies: np.ndarray, starts: np.ndarray, stops: np.ndarray, boost: float
) -> None:
    """Bring the shards' changes into the model. Shard s has copies of `rows[starts[s] : stops[s]]`, which rise.

    `rows[stops[s]]` must exist, and be higher than any of the rows to be merged.
    """
    width, heads, holders = model.shape[1], starts.copy(), np.empty(len(starts) + 1, np.int64)
    end = len(model)
    for stop in stops:
        end = min(end, rows[stop])
    while True:
        row = end
        for head in heads:
            row = min(row, rows[u64(head)])
        if row == end:
            return
        n_holders = 0
        for shard in range(len(heads)):
            holds = rows[u64(heads[shard])] == row
            holders[u64(n_holders)] = heads[shard]
            n_holders += holds
            heads[shard] += holds
        coming = rows[u64(min(holders[0] + 2, len(rows) - 1))]
        for j in range(0, width, LANES):
            prefetch(model, coming * width + j)
            prefetch(copies, (holders[0] + 2) * width + j)
        if n_holders == 1:
            for j in range(0, width, LANES):
                store(model, row * width + j, load(copies, holders[0] * width + j))
        else:
            _combine(model, row * width, copies, holders, n_holders, f32(boost))


@step
def _combine(
    model: np.ndarray, at: int, copies: np.ndarray, holders: np.ndarray, n_holders: int, boost: np.float32
) -> None:
    """model[row] += changes.sum(0) * min(1, boost * (changes**2).sum() / (changes.sum(0)**2).sum())

    Unrelated changes add up, as they would have one after the other. Shards that agree have each corrected the same
    error, and their sum would overshoot as many times over.
    """
    width = model.shape[1]
    apart = together = splat(f32(0))
    for j in range(0, width, LANES):
        before, change = load(model, at + j), splat(f32(0))
        for h in range(n_holders):
            own = load(copies, holders[u64(h)] * width + j) - before
            apart, change = fma(own, own, apart), change + own
        together = fma(change, change, together)
        store(copies, holders[0] * width + j, change)
    scale = splat(min(f32(1), boost * total(apart) / (total(together) + f32(1e-30))))
    for j in range(0, width, LANES):
        store(model, at + j, fma(scale, load(copies, holders[0] * width + j), load(model, at + j)))
