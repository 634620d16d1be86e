"""Peak memory of real firth processes on a generated corpus. The folder is scratch space: `full` fills about 6 GB.

Words follow Zipf's law over 20 million spellings, so most are rare. Half of a document's tokens come from three of 100
planted topics. No token is a stop word, so nearly all of them reach the model.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import THREADS, main, table

TARGET = 3e9
N_TOPICS, SPELLINGS, WORDS_A_TOPIC, COMMON_WORDS, MEAN_LENGTH = 100, 20_000_000, 500, 1000, 200
TOKENS_A_FILE = 1_000_000
SYLLABLES = pl.Series([consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"])


def zipf(rng, size, n_ranks, exponent, shift):
    """Ranks from 0, with chances that fall as (rank + shift) ** -exponent."""
    low, high = shift ** (1 - exponent), (n_ranks + shift) ** (1 - exponent)
    return ((low + rng.random(size) * (high - low)) ** (1 / (1 - exponent)) - shift).astype(np.int64)


def spell(words):
    """A syllable for each digit in base 70, so common words are short. The ending keeps them off the stop list."""
    base = len(SYLLABLES)
    digits = [
        SYLLABLES.gather(words // base**place % base).set(pl.Series(words < base**place), "") for place in range(4)
    ]
    return pl.select(pl.concat_str([*map(pl.lit, digits), pl.lit("qx")])).to_series()


def write_texts(folder, n_tokens):
    """Files with a document on each line."""
    for number in range(n_tokens // TOKENS_A_FILE):
        rng = np.random.default_rng(number)
        sizes = rng.gamma(2, size=TOKENS_A_FILE // MEAN_LENGTH)
        lengths = 1 + rng.multinomial(TOKENS_A_FILE - len(sizes), sizes / sizes.sum())
        document = np.repeat(np.arange(len(lengths)), lengths)
        topic = rng.integers(N_TOPICS, size=(len(lengths), 3))[document, rng.integers(3, size=TOKENS_A_FILE)]
        topical = COMMON_WORDS + topic + N_TOPICS * zipf(rng, TOKENS_A_FILE, WORDS_A_TOPIC, 1.1, 3)
        words = np.where(rng.random(TOKENS_A_FILE) < 0.5, topical, zipf(rng, TOKENS_A_FILE, SPELLINGS, 1.25, 10))
        distinct, codes = np.unique(words, return_inverse=True)
        ends = pl.Series([" ", "\n"]).gather((np.diff(document, append=-1) != 0).astype(np.uint8))
        (folder / f"{number:04}.txt").write_text((spell(distinct).gather(codes) + ends).str.join("").item())


def run(*arguments):
    """Run firth, and return its peak resident bytes (mapped pages included), its CPU seconds and its wall seconds."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "firth", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"firth {arguments[0]} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return peak, usage.ru_utime + usage.ru_stime, time.perf_counter() - start


def measure(n_tokens, scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder, threads = Path(name), ("--threads", THREADS)
        (texts := folder / "texts").mkdir()
        # A child's peak starts at its parent's size, so the parent must stay small.
        writer = get_context("spawn").Process(target=write_texts, args=(texts, n_tokens))
        writer.start()
        writer.join()
        corpus, model, exported = folder / "corpus.firth", folder / "model.firth", folder / "table.csv"
        commands = {
            "prepare": (texts, "--format", "lines", "-o", corpus, *threads),
            "fit -k 100 --iterations 5": (corpus, "-o", model, *threads),
            "export": (model, "-o", exported),
            "embed --epochs 1": (corpus, "-o", folder / "vectors.firth", *threads),
        }
        row = table(f"{n_tokens:,} tokens", "Peak memory", "Under 3 GB", "CPU seconds", "Wall seconds")
        for command, arguments in commands.items():
            peak, cpu, wall = run(*command.split(), *arguments)
            row(f"`firth {command}`", f"{peak / 1e9:.2f} GB", "yes" if peak < TARGET else "NO", round(cpu), round(wall))
        sizes = {"texts": list(texts.iterdir()), "corpus": [corpus], "model": [model], "table": [exported]}
        print(
            *(f"{what}: {sum(p.stat().st_size for p in paths) / 1e9:.2f} GB" for what, paths in sizes.items()), sep="; "
        )


if __name__ == "__main__":
    main(__doc__, {"small": partial(measure, 5_000_000), "full": partial(measure, 100_000_000)})
