"""Images as bags of visual words: find the textures that mosaics are made of, and how much of each one has.

An image is a document, a small patch is a token, and its word is the nearest of some typical patches.
The images are drawn here, so the true shares are known.
"""

import numpy as np
from sklearn.cluster import KMeans

import firth

N_IMAGES, TILES, SIDE, N_WORDS = 150, 8, 6, 40
ROW, COLUMN = np.indices((SIDE, SIDE))
WAVES = {"stripes across": ROW, "stripes down": COLUMN, "diagonals": ROW + COLUMN}


def draw_images(rng):
    """Mosaics of noisy waves in any phase, and each texture's share of each mosaic."""
    textures = np.array([rng.choice(3, (TILES, TILES), p=mix) for mix in rng.dirichlet([0.3] * 3, N_IMAGES)])
    phases = rng.uniform(0, 2 * np.pi, (*textures.shape, 1, 1))
    tiles = np.sin(np.array(list(WAVES.values()))[textures] * 2 * np.pi / 3 + phases)
    images = tiles.swapaxes(2, 3).reshape(N_IMAGES, TILES * SIDE, TILES * SIDE)
    return images + rng.normal(0, 0.7, images.shape), np.eye(3)[textures].mean(axis=(1, 2))


def count_visual_words(images):
    """Images x visual words."""
    patches = images.reshape(len(images), TILES, SIDE, TILES, SIDE).swapaxes(2, 3).reshape(-1, SIDE * SIDE)
    words = KMeans(N_WORDS, random_state=0).fit_predict(patches).reshape(len(images), -1)
    return np.array([np.bincount(row, minlength=N_WORDS) for row in words])


def main():
    images, shares = draw_images(np.random.default_rng(0))
    corpus = firth.Corpus.from_counts(count_visual_words(images), [f"patch {word}" for word in range(N_WORDS)])
    model = firth.LDA(n_topics=3, max_iter=200).fit(corpus)

    errors = np.abs(shares[:, :, None] - model.doc_topic_[:, None, :]).mean(axis=0)
    for texture, by_topic in zip(WAVES, errors, strict=True):
        print(f"{texture}: topic {by_topic.argmin()}, whose share of an image is off by {by_topic.min():.3f}")


if __name__ == "__main__":
    main()
