"""Texts to a Corpus, beside scikit-learn's CountVectorizer."""

from sklearn.feature_extraction.text import CountVectorizer

import firth
from benchmarks.harness import main, records, table, timed

REPEATS = 2


def texts_to_counts(folder):
    """Both remove English stop words and end with a matrix. firth also writes its summary. They take turns."""
    texts = records(folder, "20newsgroups")["text"].to_list()
    contenders = (
        lambda: CountVectorizer(stop_words="english", min_df=5, max_df=0.5).fit_transform(texts),
        lambda: firth.Corpus.from_texts(texts).counts,
    )
    runs = [[timed(count)[0] for count in contenders] for _ in range(REPEATS)]
    theirs, ours = map(min, zip(*runs, strict=True))
    table("CountVectorizer", "firth", "Ratio")(f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}x")


if __name__ == "__main__":
    main(__doc__, {"texts": texts_to_counts})
