"""What a task's share of the work and its random numbers are. Neither depends on the threads."""

import hashlib
from itertools import pairwise

import numpy as np


def row_shards(offsets: np.ndarray, n_shards: int) -> list[slice]:
    """Cut rows into runs of about equal size, given where each row starts and the last ends. Some may be empty."""
    cuts = np.searchsorted(offsets, np.arange(1, n_shards) * int(offsets[-1]) // n_shards)
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(offsets) - 1])]


def random_key(seed: int, *place: int | str) -> np.uint64:
    """The key of the random numbers used at one place in a fit, such as ("sweep", 12, shard)."""
    digest = hashlib.blake2b("/".join(map(str, (seed, *place))).encode(), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))
