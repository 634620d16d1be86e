"""Counted vectors, vector files, queries and scores, beside gensim.

The data folder holds wiki17m.txt.gz, eval/ (questions-words.txt, wordsim353.tsv, simlex999.txt) and formats/.
"""

import gzip
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

import firth
from benchmarks.harness import THREADS, main, table, timed

N_WORDS, DIM, N_QUERIES = 50_000, 300, 1000


def svd(folder):
    """PPMISVD with its defaults, from texts. gensim's skip-gram is timed by benchmarks.word2vec."""
    with gzip.open(folder / "wiki17m.txt.gz", "rt", encoding="utf-8") as file:
        texts = list(file)
    firth.PPMISVD(2).fit(["compile the kernels before the clock starts"])
    seconds, model = timed(lambda: firth.PPMISVD(n_jobs=THREADS).fit(texts))
    vectors = model.vectors_
    table("Words", "Seconds")(f"{len(vectors):,}", f"{seconds:.0f}")
    scores(folder, vectors)


def scores(folder, vectors):
    theirs = _as_gensim(vectors)
    row = table("Test", "firth", "gensim's scorer", "Coverage")
    for name in ("wordsim353.tsv", "simlex999.txt"):
        ours = firth.evaluate.word_pairs(vectors, folder / "eval" / name)
        other = theirs.evaluate_word_pairs(str(folder / "eval" / name))[1].statistic
        row(name, f"{ours.spearman:.4f}", f"{other:.4f}", f"{ours.coverage:.1%}")
    questions = folder / "eval" / "questions-words.txt"
    ours = firth.evaluate.analogies(vectors, questions, limit=30_000)
    other = theirs.evaluate_word_analogies(str(questions), restrict_vocab=30_000)[0]
    row("analogies, first 30,000 words", f"{ours.accuracy:.4f}", f"{other:.4f}", f"{ours.coverage:.1%}")


def speed(_):
    """On random vectors. gensim reads the files that firth wrote, and must get the same numbers and neighbours."""
    matrix = np.random.default_rng(0).standard_normal((N_WORDS, DIM), np.float32)
    ours = firth.WordVectors([f"word{row}" for row in range(N_WORDS)], matrix)
    row = table(f"{N_WORDS:,} x {DIM}", "firth (s)", "gensim (s)", "Ratio", "Same result")

    def compare(name, our_work, their_work, agree):
        (our_time, our_result), (their_time, their_result) = timed(our_work), timed(their_work)
        row(
            name,
            f"{our_time:.2f}",
            f"{their_time:.2f}",
            f"{their_time / our_time:.1f}x",
            agree(our_result, their_result),
        )

    with tempfile.TemporaryDirectory() as scratch:
        for path in (Path(scratch, "v.bin"), Path(scratch, "v.txt")):
            ours.write(path)
            compare(f"Reading {path.suffix}", partial(firth.WordVectors.read, path), partial(_gensim_read, path), _same)

    theirs, words = _as_gensim(ours), ours.words[:N_QUERIES]
    for name, work in {
        "in a batch": lambda: ours.similar_batch(words),
        "one by one": lambda: [ours.similar(word) for word in words],
    }.items():
        compare(f"{N_QUERIES:,} queries {name}", work, lambda: [theirs.most_similar(w) for w in words], _same_words)


def formats(folder):
    """Files that other tools wrote."""
    row = table("File", "firth", "As gensim reads it")
    for path in sorted((folder / "formats").iterdir()):
        if path.name.startswith(("word2vec", "glove", "fasttext")):
            try:
                ours = firth.WordVectors.read(path)
            except firth.FormatError as error:
                row(path.name, str(error).replace(str(path), "It"), "")
            else:
                row(path.name, f"{len(ours):,} x {ours.dim}", _same(ours, _gensim_read(path)))


def _as_gensim(vectors):
    theirs = KeyedVectors(vectors.dim)
    theirs.add_vectors(vectors.words, np.array(vectors.matrix))
    return theirs


def _gensim_read(path):
    return KeyedVectors.load_word2vec_format(str(path), binary=path.suffix == ".bin", no_header="glove" in path.name)


def _same(ours, theirs):
    return ours.words == theirs.index_to_key and np.array_equal(ours.matrix, theirs.vectors)


def _same_words(ours, theirs):
    return all(dict(one).keys() == dict(other).keys() for one, other in zip(ours, theirs, strict=True))


if __name__ == "__main__":
    main(__doc__, {"svd": svd, "speed": speed, "formats": formats})
