"""LDA by Gibbs sampling, beside tomotopy and topica. docs/benchmarks.md gives the method."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from functools import partial
from statistics import median

import numpy as np
import tomotopy
import topica

import firth
from benchmarks.harness import THREADS, main, on_avx2, split, table, timed

ALPHA_SUM, ETA = 5, 0.01
CORPORA = ["20newsgroups", "nips", "imdb10k"]
SWEEPS = {20: 100, 100: 100, 1000: 40}


def fit_firth(data, n_topics, sweeps, seed):
    corpus = firth.Corpus.from_counts(data.train, data.vocabulary)
    firth.LDA(2, max_iter=1).fit(corpus)  # to compile before the clock starts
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


def compare(n_topics, n_sweeps, folder):
    """firth runs before each peer, so that a slow spell of the machine falls on all. Its figures are means."""
    row = table(f"K={n_topics}, {n_sweeps} sweeps", "Tool", "Seconds", "Perplexity", "firth's lead", "With AVX2 only")
    for corpus in CORPORA if n_topics == 100 else CORPORA[:2]:
        data, runs = split(folder, corpus), []
        for seed, fit in enumerate([fit_firth, fit_tomotopy, fit_firth, fit_topica]):
            seconds, topics = fit(data, n_topics, n_sweeps, seed)
            runs.append((seconds, data.perplexity(topics)))
        ours, our_score = np.mean(runs[::2], axis=0)
        narrow, _ = on_avx2(fit_firth, data, n_topics, n_sweeps, 0)
        row(corpus, "firth", f"{ours:.1f}", f"{our_score:.0f}", "", f"{narrow:.1f} s")
        for peer, (theirs, score) in zip(("tomotopy", "topica"), runs[1::2], strict=True):
            row("", peer, f"{theirs:.1f}", f"{score:.0f}", f"{theirs / ours:.1f}x", f"{theirs / narrow:.1f}x")


def time_to_quality(folder):
    """Whole fits of more and more sweeps, until one is as good as tomotopy's 1,000."""
    row = table("Corpus", "tomotopy's time", "Its perplexity", "firth's sweeps", "Time", "Perplexity", "Ratio")
    for corpus in CORPORA:
        data = split(folder, corpus)
        theirs, topics = fit_tomotopy(data, 100, 1000, 1)
        target = data.perplexity(topics)
        for n_sweeps in (50, 75, 100, 125, 150, 175, 200, 250, 300, 400, 600, 1000):
            ours, topics = fit_firth(data, 100, n_sweeps, 1)
            if (score := data.perplexity(topics)) <= target:
                break
        ratio = f"{theirs / ours:.1f}x" if score <= target else "not reached"
        row(corpus, f"{theirs:.0f} s", f"{target:.0f}", n_sweeps, f"{ours:.1f} s", f"{score:.0f}", ratio)


def memory(folder):
    """The peak of a fit, less the tables with a column for each topic: the counts, their sums and the result."""
    row = table("Corpus", "Tokens", "Bytes a token, the corpus's own 4 included")
    for name in CORPORA:
        corpus, n_topics = firth.Corpus.from_tokens(split(folder, name).token_lists()), 16
        firth.LDA(n_topics, max_iter=1).fit(corpus)
        tracemalloc.start()
        firth.LDA(n_topics, max_iter=30, n_jobs=THREADS).fit(corpus)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        tables = n_topics * (corpus.shape[0] * (2 + 4) + corpus.shape[1] * (2 + 4 + 8))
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
    rows = {f"k{n_topics}": partial(compare, n_topics, n_sweeps) for n_topics, n_sweeps in SWEEPS.items()}
    main(__doc__, rows | {row.__name__: row for row in (time_to_quality, memory, start_up)})
