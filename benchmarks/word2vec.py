"""word2vec beside gensim's `corpus_file` mode, with the same settings and threads.

The data folder holds wiki17m.txt.gz and eval/ (questions-words.txt, wordsim353.tsv). Both tools are timed on training
alone, after they have counted the vocabulary, and one scorer marks both. The rows that run gensim take minutes each.
"""

import gzip
import tempfile
import tracemalloc
from functools import cache, partial
from pathlib import Path

import gensim
import numpy as np

import firth
from benchmarks.harness import THREADS, main, on_avx2, table, timed

MIN_COUNT = 5
SHARED = {"window": 5, "negative": 5, "sample": 1e-3, "learning_rate": 0.05}
COMPARISONS = {
    "skipgram": {"dim": 100, "architecture": "skipgram", "loss": "negative", "epochs": 5},
    "skipgram300": {"dim": 300, "architecture": "skipgram", "loss": "negative", "epochs": 2},
    "cbow": {"dim": 100, "architecture": "cbow", "loss": "negative", "epochs": 5},
    "hierarchical": {"dim": 100, "architecture": "skipgram", "loss": "hierarchical", "epochs": 2},
}
QUALITY = "Analogies (first 30,000 words)", "WordSim-353"


def compare(name, folder):
    settings = SHARED | COMPARISONS[name]
    our_time, ours = _train(wikipedia(folder), **settings)
    their_time, theirs = _train_gensim(folder, **settings)
    row = table(f"{name}, {settings['epochs']} epochs", "Seconds", "Ratio", *QUALITY)
    row(f"gensim {gensim.__version__}", f"{their_time:.1f}", "", *_quality(folder, theirs))
    row("firth", f"{our_time:.1f}", f"{their_time / our_time:.1f}x", *_quality(folder, ours))
    if name == "skipgram":
        our_time, ours = on_avx2(partial(_train, **settings), wikipedia(folder))
        row("firth, AVX2 only", f"{our_time:.1f}", f"{their_time / our_time:.1f}x", *_quality(folder, ours))


def defaults(folder):
    seconds, vectors = _train(wikipedia(folder))
    neighbours = ", ".join(word for word, _ in vectors.similar("monday", 6))
    row = table("", "Seconds", *QUALITY, "Nearest to monday")
    row("firth's defaults", f"{seconds:.1f}", *_quality(folder, vectors), neighbours)


def shards(folder):
    row = table("Shards (skipgram)", "Seconds", *QUALITY)
    for n_shards in (2, 4, 8, 16):
        seconds, vectors = _train(wikipedia(folder), **SHARED, **COMPARISONS["skipgram"], n_shards=n_shards)
        row(n_shards, f"{seconds:.1f}", *_quality(folder, vectors))


def memory(_, n_words=470_000, dim=512):
    """The most that `fit` has allocated at once. Every word is equally common, so shards share the fewest rows."""
    words = np.array([f"word{number}" for number in range(n_words)])
    rng = np.random.default_rng(0)
    corpus = firth.Corpus.from_tokens(rng.permutation(words).tolist() for _ in range(18))
    matrices = 2 * n_words * dim * 4
    row = table(f"{n_words:,} words x {dim}, 16 shards", "Two matrices (GB)", "Peak (GB)", "Ratio")
    for loss in ("negative", "hierarchical"):
        model = firth.Word2Vec(dim, architecture="cbow", loss=loss, epochs=1, n_shards=16, n_jobs=THREADS)
        _compile(model)
        tracemalloc.start()
        model.fit(corpus)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        row(loss, f"{matrices / 1e9:.2f}", f"{peak / 1e9:.2f}", f"{peak / matrices:.2f}")


def _text(folder):
    return gzip.decompress((folder / "wiki17m.txt.gz").read_bytes()).decode()


@cache
def wikipedia(folder):
    return firth.Corpus.from_tokens((line.split() for line in _text(folder).split("\n")), min_count=MIN_COUNT)


def _compile(model):
    firth.Word2Vec(loss=model.loss).fit(["compile the kernels before the clock starts"])


def _train(corpus, **settings):
    model = firth.Word2Vec(**settings, n_jobs=THREADS)
    _compile(model)
    return timed(lambda: model.fit(corpus).vectors_)


def _train_gensim(folder, dim, architecture, loss, window, negative, sample, learning_rate, epochs):
    model = gensim.models.Word2Vec(
        vector_size=dim,
        sg=int(architecture == "skipgram"),
        hs=int(loss == "hierarchical"),
        negative=negative if loss == "negative" else 0,
        window=window,
        sample=sample,
        alpha=learning_rate,
        min_count=MIN_COUNT,
        workers=THREADS,
    )
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "corpus.txt")
        path.write_text(_text(folder), encoding="utf-8")
        model.build_vocab(corpus_file=str(path))
        sizes = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
        seconds, _ = timed(lambda: model.train(corpus_file=str(path), epochs=epochs, **sizes))
    return seconds, firth.WordVectors(model.wv.index_to_key, model.wv.vectors)


def _quality(folder, vectors):
    analogies = firth.evaluate.analogies(vectors, folder / "eval" / "questions-words.txt", limit=30_000)
    pairs = firth.evaluate.word_pairs(vectors, folder / "eval" / "wordsim353.tsv")
    return f"{analogies.accuracy:.3f}", f"{pairs.spearman:.3f}"


if __name__ == "__main__":
    rows = {name: partial(compare, name) for name in COMPARISONS}
    main(__doc__, rows | {"defaults": defaults, "shards": shards, "memory": memory})
