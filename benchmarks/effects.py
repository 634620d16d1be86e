"""How often firth's 95% intervals exclude zero when the labels mean nothing. Nothing is timed."""

import warnings
from itertools import product

import numpy as np
import polars as pl
from scipy import stats

import firth
from benchmarks.harness import main, records, table

N_TOPICS, N_WORDS, N_CORPORA, N_SHUFFLES = 8, 200, 20, 20
SIZES = {
    "log-normal, σ = 1": lambda rng, n: rng.lognormal(0, 1, n),
    "log-normal, σ = 1.5": lambda rng, n: rng.lognormal(0, 1.5, n),
    "one holds half": lambda rng, n: np.append(rest := rng.lognormal(0, 1, n - 1), rest.sum()),
}
# The concentration of the clusters' mean mixtures: the lower, the more that clusters differ.
LIKENESS = {"none": 1e4, "weak": 100, "strong": 8}


def fitted(rng, sizes, concentration, shifts=0):
    """LDA on about 1,000 documents of 60 tokens in clusters; each document's cluster; and the true topics."""
    clusters = np.repeat(np.arange(len(sizes)), np.ceil(1000 * sizes / sizes.sum()).astype(int))
    means = rng.dirichlet(np.full(N_TOPICS, concentration / N_TOPICS), len(sizes))
    means = (1 - np.reshape(shifts, (-1, 1))) * means + np.reshape(shifts, (-1, 1)) * np.eye(N_TOPICS)[0]
    mixtures = np.array([rng.dirichlet(2 * mean + 1e-3) for mean in means[clusters]])
    topics = rng.dirichlet(np.full(N_WORDS, 0.05), N_TOPICS)
    corpus = firth.Corpus.from_counts(rng.multinomial(60, mixtures @ topics), metadata={"unit": clusters})
    return firth.LDA(N_TOPICS, max_iter=150, tol=None, n_jobs=1).fit(corpus), clusters, topics


def effects(model, labels, cluster_by):
    return firth.study.effects(model, "label", cluster_by=cluster_by, metadata={"label": labels})


def excludes_zero(frame):
    return ((frame["low"] > 0) | (frame["high"] < 0)).mean()


def row_by_row(model, labels):
    known = (model.corpus_.n_tokens > 0) & labels.is_not_null().to_numpy()
    first = labels.eq_missing(labels.drop_nulls()[0]).to_numpy()
    shares = model.doc_topic_
    return (stats.ttest_ind(shares[known & first], shares[known & ~first], equal_var=False).pvalue < 0.05).mean()


def simulation(*cases):
    """Each case is a number of clusters and a key of SIZES."""
    row = table("clusters", "sizes", "differences between clusters", "row by row", "firth", "any adjusted p < 0.05")
    for (n_clusters, shape), likeness in product(cases, LIKENESS):
        rng, rates = np.random.default_rng(0), []
        for _ in range(N_CORPORA):
            model, clusters, _ = fitted(rng, SIZES[shape](rng, n_clusters), LIKENESS[likeness])
            for _ in range(N_SHUFFLES):
                labels = pl.Series(rng.permutation(n_clusters)[clusters] % 2 == 1)
                frame = effects(model, labels, "unit")
                rates.append([row_by_row(model, labels), excludes_zero(frame), frame["p_adjusted"].min() < 0.05])
        row(n_clusters, shape, likeness, *(f"{rate:.1%}" for rate in np.mean(rates, axis=0)))


def uneven(_):
    simulation((200, "log-normal, σ = 1"), (20, "log-normal, σ = 1"))


def very_uneven(_):
    simulation((20, "log-normal, σ = 1.5"), (20, "one holds half"))


def planted(_):
    """Half the clusters give a tenth of their words to topic 0, which raises its share by 0.1 * 7 / 8."""
    row, truth = table("clusters", "planted", "mean estimate", "right sign", "interval holds it"), 0.1 * 7 / 8
    for n_clusters in (200, 20):
        rng, found = np.random.default_rng(0), []
        for _ in range(100):
            treated = rng.permutation(n_clusters) % 2 == 1
            model, clusters, topics = fitted(rng, rng.lognormal(0, 1, n_clusters), LIKENESS["weak"], 0.1 * treated)
            topic = int((np.sqrt(model.components_) @ np.sqrt(topics[0])).argmax())
            estimate, low, high = effects(model, treated[clusters], "unit").select("estimate", "low", "high").row(topic)
            found.append([estimate, estimate > 0, low < truth < high])
        estimate, *rates = np.mean(found, axis=0)
        row(n_clusters, f"{truth:.4f}", f"{estimate:.4f}", *(f"{rate:.0%}" for rate in rates))


def sotu(folder):
    """Party is shuffled among the Democratic and Republican presidents."""
    speeches = records(folder, "sotu").filter(pl.col("party").is_in(["Democratic", "Republican"]))
    model = firth.LDA(30, max_iter=300, tol=None).fit(firth.Corpus.from_frame(speeches, text="text", split="paragraph"))
    presidents, parties = speeches.select("president", "party").unique(maintain_order=True)
    rng, rates = np.random.default_rng(0), []
    for _ in range(200):
        labels = model.corpus_.metadata["president"].replace_strict(presidents, parties[rng.permutation(len(parties))])
        with warnings.catch_warnings(action="ignore", category=firth.FirthWarning):
            by_speech, by_president = effects(model, labels, None), effects(model, labels, "president")
        found = [excludes_zero(by_speech), excludes_zero(by_president), by_president["p_adjusted"].min() < 0.05]
        rates.append([row_by_row(model, labels), *found])
    row = table("presidents", "row by row", "clustered by speech", "by president", "any adjusted p < 0.05")
    row(len(presidents), *(f"{rate:.1%}" for rate in np.mean(rates, axis=0)))


if __name__ == "__main__":
    main(__doc__, {"uneven": uneven, "very-uneven": very_uneven, "planted": planted, "sotu": sotu})
