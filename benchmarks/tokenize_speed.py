"""Time texts to a Corpus beside scikit-learn's CountVectorizer.

Usage: python benchmarks/tokenize_speed.py DATA_FOLDER [CORPUS ...], where each CORPUS.jsonl.gz has a `text` field.
"""

import argparse
import time
from pathlib import Path

import polars as pl
from sklearn.feature_extraction.text import CountVectorizer

from firth.text import Corpus

# Both start from a list of strings, remove English stop words and end with a matrix. firth also writes its summary.
CONTENDERS = {
    "CountVectorizer": lambda texts: CountVectorizer(stop_words="english", min_df=5, max_df=0.5).fit_transform(texts),
    "firth": lambda texts: Corpus.from_texts(texts).counts,
}


def best_seconds(texts, repeats):
    """The contenders take turns, so that a slow spell of the machine falls on both."""
    best = dict.fromkeys(CONTENDERS, float("inf"))
    for _ in range(repeats):
        for name, count in CONTENDERS.items():
            start = time.perf_counter()
            count(texts)
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("corpora", nargs="*", default=["20newsgroups"])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"Best of {arguments.repeats}; Polars has {pl.thread_pool_size()} threads and CountVectorizer one.")
    for corpus in arguments.corpora:
        texts = pl.read_ndjson(arguments.folder / f"{corpus}.jsonl.gz")["text"].to_list()
        peer, ours = best_seconds(texts, arguments.repeats).values()
        print(f"{corpus}: CountVectorizer {peer:.2f} s, firth {ours:.2f} s, ratio {peer / ours:.2f}x")


if __name__ == "__main__":
    main()
