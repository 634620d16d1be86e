"""Coherence beside gensim, the time that flags take, and choosing the number of topics."""

from functools import cache

import numpy as np

import firth
from benchmarks.harness import THREADS, main, records, table, timed
from firth import evaluate


@cache
def newsgroups(folder):
    return firth.Corpus.from_texts(records(folder, "20newsgroups")["text"])


@cache
def hundred_topics(folder):
    return firth.LDA(100, max_iter=200, n_jobs=THREADS).fit(newsgroups(folder))


def coherence(folder):
    """Both tools get the same lists of words and their own form of the same tokens, made before the clock starts."""
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    corpus, topics = newsgroups(folder), hundred_topics(folder).top_words(10)
    texts = [list(row) for row in np.split(np.array(corpus.vocabulary, object)[corpus.tokens], corpus.offsets[1:-1])]
    dictionary = Dictionary(texts)
    evaluate.coherence(topics[:1], corpus)
    row = table("Measure", "firth, s", "gensim, s", "Ratio", "firth's mean", "gensim's mean", "Gap to a plain count")
    for measure, width in (("c_npmi", 10), ("c_v", 110)):
        ours, values = timed(lambda name=measure: evaluate.coherence(topics, corpus, name, n_jobs=THREADS))
        peer = CoherenceModel(topics=topics, texts=texts, dictionary=dictionary, coherence=measure, processes=THREADS)
        theirs, mean = timed(peer.get_coherence)
        gap = max(abs(values[k] - _plain_count(topics[k], corpus, width, measure)) for k in range(0, 100, 20))
        row(
            measure,
            f"{ours:.3f}",
            f"{theirs:.1f}",
            f"{theirs / ours:,.0f}",
            f"{values.mean():.4f}",
            f"{mean:.4f}",
            f"{gap:.0e}",
        )


def _plain_count(words, corpus, width, measure):
    """From a table of which words every window holds."""
    spans = zip(corpus.offsets[:-1], corpus.offsets[1:], strict=True)
    starts = np.concatenate([np.arange(first, max(first, stop - width) + 1) for first, stop in spans if stop > first])
    stops = np.minimum(starts + width, corpus.offsets[np.searchsorted(corpus.offsets, starts, side="right")])
    so_far = (np.append(0, np.cumsum(corpus.tokens == corpus.vocabulary.index(word))) for word in words)
    holds = np.array([counts[stops] > counts[starts] for counts in so_far], np.float64)
    joint = holds @ holds.T / len(starts)
    npmi = np.log((joint + 1e-12) / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint + 1e-12)
    if measure == "c_npmi":
        return npmi[np.triu_indices(len(words), 1)].mean()
    return np.mean(npmi @ npmi.sum(axis=0) / np.linalg.norm(npmi, axis=1) / np.linalg.norm(npmi.sum(axis=0)))


def flags(folder):
    model = hundred_topics(folder)
    seconds, found = timed(lambda: evaluate.flags(model))
    table("Topics", "Flagged", "Seconds")(100, found["topic"].n_unique(), f"{seconds:.2f}")


def choose_k(folder):
    corpus = newsgroups(folder)
    evaluate.choose_k(corpus[:200], [2, 3], model=firth.LDA(max_iter=2))
    seconds, choice = timed(lambda: evaluate.choose_k(corpus, model=firth.LDA(n_jobs=THREADS)))
    scores = choice.table.pivot("measure", index="n_topics", values="value")
    row = table(*scores.columns)
    for n_topics, *values in scores.iter_rows():
        row(n_topics, *(f"{value:.4g}" for value in values))
    print(f"\n{choice}\nIn {seconds:.0f} s.")


def planted(_):
    """1,000 documents of 80 tokens. In the blurred corpora, three tenths of every topic is one shared Zipf curve."""
    row, zipf = table("Corpus", "Planted", "Advised", "Best"), 1 / np.arange(1, 1001)
    for name, shared, truths in (
        ("clear", 0, (5, 15, 40)),
        ("blurred", 0.3, (5, 15, 40)),
        ("blurred", 0.3, (9, 12, 26, 33, 46)),
    ):
        for truth in truths:
            rng = np.random.default_rng(truth)
            topics = (1 - shared) * rng.dirichlet(np.full(1000, 0.02), truth) + shared * zipf / zipf.sum()
            counts = rng.multinomial(80, rng.dirichlet(np.full(truth, 0.1), 1000) @ topics)
            choice = evaluate.choose_k(counts, model=firth.LDA(n_jobs=1))
            row(name, truth, f"{choice.low} to {choice.high}", choice.best)


if __name__ == "__main__":
    main(__doc__, {"coherence": coherence, "flags": flags, "choose-k": choose_k, "planted": planted})
