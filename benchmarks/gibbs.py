"""LDA by Gibbs sampling, beside tomotopy and topica. docs/benchmarks.md gives the method."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from statistics import median

import numpy as np
import tomotopy
import topica

import firth
from benchmarks.harness import THREADS, main, split, table, timed

ALPHA_SUM, ETA = 5, 0.01
CORPORA = ["20newsgroups", "nips", "imdb10k"]
REPEATS = 3


def fit_firth(data, n_topics, sweeps, seed):
    corpus = firth.Corpus.from_counts(data.train, data.vocabulary)
    priors = {"doc_topic_prior": ALPHA_SUM / n_topics, "topic_word_prior": ETA, "optimize_priors": False}
    model = firth.LDA(n_topics, **priors, max_iter=sweeps, tol=None, random_state=seed, n_jobs=THREADS)
    return timed(lambda: model.fit(corpus).components_)


def fit_tomotopy(data, n_topics, sweeps, seed):
    model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA_SUM / n_topics, eta=ETA, seed=seed)
    model.optim_interval = 0
    for document in data.token_lists():
        model.add_doc(document)
    with warnings.catch_warnings(action="ignore"):  # that its threads make the result vary
        seconds, _ = timed(lambda: model.train(sweeps, workers=THREADS))
    topics = np.array([model.get_topic_word_dist(topic) for topic in range(n_topics)])
    return seconds, topics[:, data.columns(model.used_vocabs)]


def fit_topica(data, n_topics, sweeps, seed):
    corpus = topica.Corpus.from_documents(data.token_lists())
    model = topica.LDA(n_topics, alpha_sum=ALPHA_SUM, beta=ETA, optimize_interval=0, seed=seed, num_threads=THREADS)
    # Its one sample is taken after one more sweep.
    settings = {"iters": sweeps - 1, "num_samples": 1, "sample_interval": 1, "keep_theta_draws": False}
    seconds, _ = timed(lambda: model.fit(corpus, **settings, progress=False))
    return seconds, np.asarray(model.topic_word)[:, data.columns(model.vocabulary)]


PEERS = {"tomotopy": fit_tomotopy, "topica": fit_topica}


def compare(folder, cases, repeats):
    """The tools take turns, so that a slow spell of the machine falls on all. Figures are medians over seeds."""
    row = table("Corpus", "K", "Sweeps", "Peer", "Peer's time", "firth's", "Ratio", "Peer's perplexity", "firth's")
    for corpus, n_topics, sweeps, peers in cases:
        data = split(folder, corpus)
        fit_firth(data, n_topics, 1, 0)
        runs = {name: [] for name in ["firth", *peers]}
        for seed in range(1, repeats + 1):
            for name, results in runs.items():
                seconds, topics = PEERS.get(name, fit_firth)(data, n_topics, sweeps, seed)
                results.append((seconds, data.perplexity(topics)))
        ours, our_score = np.median(runs["firth"], axis=0)
        for peer in peers:
            theirs, score = np.median(runs[peer], axis=0)
            times = f"{theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.1f}x"
            row(corpus, n_topics, sweeps, peer, *times, f"{score:.0f}", f"{our_score:.0f}")


def few_topics(folder):
    compare(folder, [("20newsgroups", 20, 100, PEERS)], REPEATS)


def sweeps(folder):
    compare(folder, [(corpus, 100, 100, ["tomotopy"]) for corpus in CORPORA], REPEATS)


def many_topics(folder):
    compare(folder, [("20newsgroups", 1000, 40, PEERS)], 1)


def time_to_quality(folder):
    """Whole fits of more and more sweeps, until one is as good as tomotopy's 1,000."""
    row = table("Corpus", "tomotopy's time", "Its perplexity", "firth's sweeps", "Time", "Perplexity", "Ratio")
    for corpus in CORPORA:
        data = split(folder, corpus)
        fit_firth(data, 100, 1, 0)
        theirs, topics = fit_tomotopy(data, 100, 1000, 1)
        target = data.perplexity(topics)
        for n_sweeps in (50, 100, 150, 200, 250, 300, 400, 600, 1000):
            ours, topics = fit_firth(data, 100, n_sweeps, 1)
            if (score := data.perplexity(topics)) <= target:
                break
        ratio = f"{theirs / ours:.1f}x" if score <= target else "not reached"
        row(corpus, f"{theirs:.0f} s", f"{target:.0f}", n_sweeps, f"{ours:.1f} s", f"{score:.0f}", ratio)


def memory(folder):
    """The peak of a fit, less the documents x topics and words x topics tables: the counts, their sums and the result."""
    row = table("Corpus", "Tokens", "Bytes a token, the corpus's own 4 included")
    for name in CORPORA:
        corpus, n_topics = firth.Corpus.from_tokens(split(folder, name).token_lists()), 16
        firth.LDA(n_topics, max_iter=1).fit(corpus)
        tracemalloc.start()
        firth.LDA(n_topics, max_iter=30, n_jobs=THREADS).fit(corpus)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        tables = n_topics * (corpus.shape[0] * (2 + 4) + corpus.shape[1] * (4 + 4 + 8))
        row(name, f"{len(corpus.tokens):,}", f"{(peak - tables + corpus.tokens.nbytes) / len(corpus.tokens):.1f}")


def start_up(_):
    def run(*arguments, **environment):
        command = [sys.executable, *arguments]
        return timed(lambda: subprocess.run(command, env=os.environ | environment, check=True, capture_output=True))[0]

    row = table("Work", "Time")
    row("`firth --help`", f"{median(run('-m', 'firth', '--help') for _ in range(5)):.2f} s")
    first_use = "import firth; firth.LDA(2, max_iter=2).fit_transform([['a', 'b'], ['b', 'c']])"
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (run("-c", first_use, NUMBA_CACHE_DIR=cache) for _ in range(2))
    row("Compiling the sampler and inference, once", f"{cold - warm:.1f} s")


if __name__ == "__main__":
    main(__doc__, {row.__name__: row for row in (few_topics, sweeps, many_topics, time_to_quality, memory, start_up)})
