"""A network's communities from its adjacency rows: a node is a document, and its words are its neighbours.

A topic is then a community, and a node can belong to several. The network is drawn here, so the truth is known.
"""

import numpy as np
from sklearn.metrics import adjusted_rand_score

import firth

N_COMMUNITIES, N_MEMBERS, N_BROKERS = 4, 50, 6
WITHIN, BETWEEN = 0.4, 0.01


def draw_network(rng):
    """The adjacency matrix, and the nodes' names. Members have one community, and brokers are half in each of two."""
    homes = np.eye(N_COMMUNITIES).repeat(N_MEMBERS, axis=0)
    brokers = np.array(
        [np.eye(N_COMMUNITIES)[rng.permutation(N_COMMUNITIES)[:2]].mean(axis=0) for _ in range(N_BROKERS)]
    )
    memberships = np.vstack([homes, brokers])
    links = np.triu(rng.random((len(memberships),) * 2) < BETWEEN + WITHIN * memberships @ memberships.T, 1)
    names = [f"member {node}" for node in range(len(homes))] + [f"broker {node}" for node in range(N_BROKERS)]
    return (links | links.T).astype(int), names


def main():
    adjacency, names = draw_network(np.random.default_rng(0))
    corpus = firth.Corpus.from_counts(adjacency, names, ids=names)
    model = firth.LDA(n_topics=N_COMMUNITIES, max_iter=300).fit(corpus)

    truth = np.arange(N_COMMUNITIES).repeat(N_MEMBERS)
    found = model.doc_topic_[: len(truth)].argmax(axis=1)
    print(f"Agreement with the true communities (adjusted Rand index): {adjusted_rand_score(truth, found):.2f}")
    print("The nodes that are most divided between two communities:")
    second = np.sort(model.doc_topic_, axis=1)[:, -2]
    for node in np.argsort(-second)[:N_BROKERS]:
        print(f"  {names[node]}: {', '.join(f'{share:.2f}' for share in model.doc_topic_[node])}")


if __name__ == "__main__":
    main()
