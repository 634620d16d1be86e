"""Whether `shift` finds changes of sense that are planted in real text. Nothing is timed."""

import numpy as np
import polars as pl

import firth
from benchmarks.harness import main, records, table

N_PLANTED = 20


def planted(folder):
    """The addresses, dealt to two sides by turns. On one side, some words also take all the uses of another word."""
    texts = records(folder, "sotu")["text"].str.to_lowercase().str.extract_all("[a-z]+")
    counts = texts.explode().value_counts().filter(pl.col("count").is_between(100, 1000)).sort("count", "text")
    pairs = counts["text"].to_numpy()[: len(counts) // 2 * 2].reshape(-1, 2)
    gains = dict(np.random.default_rng(0).permutation(pairs)[:N_PLANTED])
    tokens = [[gains.get(word, word) for word in text] if row % 2 else text for row, text in enumerate(texts.to_list())]
    sides = {"side": np.arange(len(texts)) % 2}
    return firth.Corpus.from_tokens(tokens, metadata=sides, min_count=5), list(gains.values())


def sotu(folder):
    corpus, changed = planted(folder)
    row = table("Model", "Words", f"Planted in the top {N_PLANTED}, by distance", "By score", "Others above 0")
    for name, model in (("svd", None), ("skipgram", firth.Word2Vec())):
        found = firth.study.shift(corpus, "side", model=model).table.with_columns(hit=pl.col("word").is_in(changed))
        hits = (found.top_k(N_PLANTED, by=column)["hit"].sum() for column in ("distance", "score"))
        row(name, f"{len(found):,}", *hits, len(found.filter(~pl.col("hit"), pl.col("score") > 0)))


if __name__ == "__main__":
    main(__doc__, {"sotu": sotu})
