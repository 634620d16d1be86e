"""Every catalogued model, set up for the contract suite.

A model needs no entry here. If it has special needs, `contract/cases/KIND.toml` may give `settings` for every test,
`variants` (a table of further settings for each), and `exemptions` from scikit-learn's checks, each with its reason.
"""

import inspect
import pkgutil
import tomllib
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from planted import themed_texts

import firth
from firth.catalog import KINDS, TOPIC_MODELS, VECTOR_MODELS

# Small enough to be quick, with enough shards that threads have something to disagree about.
SMALL = {"n_topics": 3, "max_iter": 30, "n_shards": 4, "dim": 8, "epochs": 2}


@dataclass(frozen=True)
class Case:
    kind: str
    variant: str | None = None

    @property
    def exemptions(self):
        return _needs(self.kind).get("exemptions", {})

    def make(self, **settings):
        """An unfitted model. Settings that it does not take are passed over."""
        model_class, needs = pkgutil.resolve_name(KINDS[self.kind]), _needs(self.kind)
        chosen = SMALL | needs.get("settings", {}) | needs.get("variants", {}).get(self.variant, {}) | settings
        taken = inspect.signature(model_class).parameters
        return model_class(**{name: value for name, value in chosen.items() if name in taken})

    def fit(self, corpus=None, **settings):
        corpus = training_corpus() if corpus is None else corpus
        return self.make(**settings).fit(corpus, corpus.metadata["outcome"].to_numpy())


def cases(kinds):
    return [
        pytest.param(Case(kind, variant), id=kind if variant is None else f"{kind}-{variant}")
        for kind in kinds
        for variant in [None, *_needs(kind).get("variants", {})]
    ]


def metadata_for(n_documents):
    rows = np.arange(n_documents)
    return {"year": 2000 + rows % 4, "group": np.array(["a", "b"])[rows % 2], "outcome": rows % 3 + rows % 5 / 10}


def corpus_of(texts, **options):
    return firth.Corpus.from_texts(texts, metadata=metadata_for(len(texts)), **options)


@cache
def training_corpus():
    """Three themes. The last three rows are empty, missing and all stop words."""
    return corpus_of([*themed_texts()[0], "", None, "the and of"])


@cache
def fitted(case):
    """Shared between tests, which must not change it."""
    return case.fit()


def stored(model, path):
    """All that the model has learnt, byte for byte."""
    model.set_params(n_jobs=1).save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@cache
def _needs(kind):
    path = Path(__file__).parent / "contract" / "cases" / f"{kind}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


TOPIC_CASES = cases(TOPIC_MODELS)
ALL_CASES = TOPIC_CASES + cases(VECTOR_MODELS)
