"""Fast, repeatable topic models and word vectors.

Names are imported when first used, so that `import firth` and `firth --help` load no NumPy or Numba.
"""

import pkgutil as _pkgutil
import typing as _typing

from firth.catalog import KINDS as _KINDS
from firth.catalog import load
from firth.errors import (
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
    from firth import evaluate
    from firth.estimator import NotFittedError
    from firth.text import Corpus, read
    from firth.topics.lda import LDA
    from firth.vectors.ppmi import PPMI
    from firth.vectors.ppmi_svd import PPMISVD
    from firth.vectors.word2vec import Word2Vec
    from firth.vectors.word_vectors import WordVectors

__all__ = [
    "LDA",
    "PPMI",
    "PPMISVD",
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
    "Word2Vec",
    "WordVectors",
    "evaluate",
    "load",
    "read",
]

_LAZY = {
    "Corpus": "firth.text:Corpus",
    "NotFittedError": "firth.estimator:NotFittedError",
    "evaluate": "firth.evaluate",
    "read": "firth.text:read",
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
