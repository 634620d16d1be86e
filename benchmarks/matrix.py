"""The matrix methods beside SciPy's and scikit-learn's solvers, and search on two judged collections.

The folder holds 20newsgroups, and med and cranfield with their -queries, whose records list the `relevant` ids.
"""

import dataclasses
import warnings

import numpy as np
import sklearn.decomposition
from scipy.sparse.linalg import svds
from sklearn.feature_extraction.text import TfidfTransformer
from threadpoolctl import threadpool_limits

import firth
from benchmarks.harness import THREADS, main, records, split, table, timed


def svd(folder):
    """Rank 300. Our time is the whole fit, with weighting and the documents' coordinates."""
    counts = split(folder, "20newsgroups").train
    matrix = TfidfTransformer().fit_transform(counts)
    firth.LSA(2).fit(counts[:50])
    ours, model = timed(lambda: firth.LSA(300, weighting="tfidf", n_jobs=THREADS).fit(counts))
    with threadpool_limits(THREADS):
        theirs, (_, values, _) = timed(lambda: svds(matrix, 300, solver="propack", random_state=0))
    error = np.abs(model.singular_values_ / np.sort(values)[::-1] - 1).max()
    row = table("Matrix", "firth", "PROPACK", "Ratio", "Largest difference in a singular value")
    shape = f"{counts.shape[0]:,} x {counts.shape[1]:,}"
    row(shape, f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}x", f"{error:.5%}")


def nmf(folder):
    """50 topics, and the same number of passes from each tool's NNDSVD start."""
    counts = split(folder, "20newsgroups").train
    matrix = TfidfTransformer().fit_transform(counts).astype(np.float32)
    row = table("Loss", "Passes", "firth", "scikit-learn", "Ratio", "firth's loss", "scikit-learn's")
    peers = {"squared": {"init": "nndsvd"}, "kl": {"init": "nndsvda", "solver": "mu", "beta_loss": "kullback-leibler"}}
    for loss, passes in [("squared", 50), ("kl", 10)]:
        firth.NMF(2, loss=loss).fit(counts[:50])
        model = firth.NMF(50, loss=loss, weighting="tfidf", max_iter=passes, tol=None, n_jobs=THREADS)
        peer = sklearn.decomposition.NMF(50, max_iter=passes, tol=0, random_state=0, **peers[loss])
        ours, _ = timed(lambda model=model: model.fit(counts))
        with threadpool_limits(THREADS):
            theirs, _ = timed(lambda peer=peer: peer.fit(matrix))
        losses = model.trace_[-1, 1], peer.reconstruction_err_**2 / (2 if loss == "kl" else 1)
        row(loss, passes, f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}x", *(f"{x:,.0f}" for x in losses))


def search(folder):
    """Mean average precision over the whole ranking, with every setting at its default."""
    collections = [_collection(folder, name) for name in ("med", "cranfield")]
    row = table("Search", "MED", "Cranfield")
    for model, methods in [(firth.LSA(100), ["tfidf", "topics", "blend"]), (firth.LDA(100), ["topics", "blend"])]:
        scores = [_mean_precisions(model.fit(corpus), queries, methods) for corpus, queries in collections]
        for method, both in zip(methods, zip(*scores, strict=True), strict=True):
            row(f"{type(model).__name__}(100), {method}", *(f"{score:.3f}" for score in both))


def _collection(folder, name):
    documents = records(folder, name)
    corpus = firth.Corpus.from_texts(documents["text"], ids=documents["id"])
    # Without texts, no time goes on a snippet for every document of every ranking.
    return dataclasses.replace(corpus, texts=None), records(folder, f"{name}-queries")


def _mean_precisions(model, queries, methods):
    judged = queries.select("text", "relevant").rows()
    return [np.mean([_average_precision(model, *query, method) for query in judged]) for method in methods]


def _average_precision(model, text, relevant, method):
    ranking = model.search(text, len(model.corpus_), method=method)["id"]
    ranks = 1 + np.flatnonzero(ranking.is_in(relevant).to_numpy())
    return np.sum(np.arange(1, len(ranks) + 1) / ranks) / len(set(relevant))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(__doc__, {"svd": svd, "nmf": nmf, "search": search})
