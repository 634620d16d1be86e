"""Every model by the name that it is chosen and stored under. A model is imported only when it is asked for."""

import os
import pkgutil
from typing import Any

from firth.errors import FormatError, NotFoundError

TOPIC_MODELS = {
    "lda": "firth.topics.lda:LDA",
}
VECTOR_MODELS = {
    "word2vec": "firth.vectors.word2vec:Word2Vec",
    "ppmi": "firth.vectors.ppmi:PPMI",
    "svd": "firth.vectors.ppmi_svd:PPMISVD",
}
KINDS = {**TOPIC_MODELS, **VECTOR_MODELS, "vectors": "firth.vectors.word_vectors:WordVectors"}


def model_class(name: str) -> Any:
    """The class of a topic model, by its name in any letter case."""
    if name.lower() not in TOPIC_MODELS:
        raise NotFoundError(f"There is no model '{name}'. Choose from: {', '.join(TOPIC_MODELS)}.")
    return pkgutil.resolve_name(TOPIC_MODELS[name.lower()])


def load(path: str | os.PathLike[str]) -> Any:
    """Open what `save` stored. No code in the file is run."""
    from firth import archive

    kind, state = archive.read(path)
    if kind not in KINDS:
        raise FormatError(f"{path} holds a '{kind}', which this firth does not know. Upgrade firth to open it.")
    try:
        return pkgutil.resolve_name(KINDS[kind])._from_state(state)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise FormatError(f"{path} is damaged: its parts do not fit together ({error}).") from error
