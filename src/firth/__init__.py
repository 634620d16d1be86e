"""Fast, repeatable topic models and word vectors.

Names are imported when first used, so that `import firth` and `firth --help` load no NumPy or Numba.
"""

import pkgutil as _pkgutil
import typing as _typing

from firth.catalog import KINDS as _KINDS
from firth.catalog import load
from firth.errors import (
    ClusterError,
    FirthError,
    FirthWarning,
    FormatError,
    InputError,
    MissingExtraError,
    MissingFileError,
    NotFoundError,
    OutputError,
    SettingError,
)

if _typing.TYPE_CHECKING:
    from firth import evaluate, formats, plot, study
    from firth.engine.checkpoints import checkpoints
    from firth.engine.clusters import cluster
    from firth.estimator import NotFittedError
    from firth.text import Corpus, read
    from firth.text.on_disk import prepare
    from firth.topics.ctm import CTM
    from firth.topics.dtm import DTM
    from firth.topics.hlda import HLDA
    from firth.topics.hmm_lda import HMMLDA
    from firth.topics.lda import LDA
    from firth.topics.lsa import LSA
    from firth.topics.nmf import NMF
    from firth.topics.pca import PCA
    from firth.topics.plsa import PLSA
    from firth.topics.slda import SLDA
    from firth.topics.sparse_coding import SparseCoding
    from firth.topics.spherical_kmeans import SphericalKMeans
    from firth.topics.unigram_mixture import UnigramMixture
    from firth.topics.word_clusters import WordClusters
    from firth.vectors.ppmi import PPMI
    from firth.vectors.ppmi_svd import PPMISVD
    from firth.vectors.word2vec import Word2Vec
    from firth.vectors.word_vectors import WordVectors

__all__ = [
    "CTM",
    "DTM",
    "HLDA",
    "HMMLDA",
    "LDA",
    "LSA",
    "NMF",
    "PCA",
    "PLSA",
    "PPMI",
    "PPMISVD",
    "SLDA",
    "ClusterError",
    "Corpus",
    "FirthError",
    "FirthWarning",
    "FormatError",
    "InputError",
    "MissingExtraError",
    "MissingFileError",
    "NotFittedError",
    "NotFoundError",
    "OutputError",
    "SettingError",
    "SparseCoding",
    "SphericalKMeans",
    "UnigramMixture",
    "Word2Vec",
    "WordClusters",
    "WordVectors",
    "checkpoints",
    "cluster",
    "evaluate",
    "formats",
    "load",
    "plot",
    "prepare",
    "read",
    "study",
]

_LAZY = {
    "NotFittedError": "firth.estimator:NotFittedError",
    "checkpoints": "firth.engine.checkpoints:checkpoints",
    "cluster": "firth.engine.clusters:cluster",
    "prepare": "firth.text.on_disk:prepare",
    "read": "firth.text:read",
    **{name: f"firth.{name}:" for name in ("evaluate", "formats", "plot", "study")},
    **{target.partition(":")[2]: target for target in _KINDS.values()},
}


def __getattr__(name: str) -> _typing.Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("firth")
    if name not in _LAZY:
        raise AttributeError(f"module 'firth' has no attribute '{name}'")
    return _pkgutil.resolve_name(_LAZY[name])


def __dir__() -> list[str]:
    return __all__
