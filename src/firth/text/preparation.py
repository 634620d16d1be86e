"""Learning a vocabulary from texts: the options, and the steps in their order."""

import difflib
import hashlib
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from firth.errors import InputError, SettingError
from firth.text import languages, unspaced
from firth.text.filters import Filters, check_whole
from firth.text.lexicon import LONGEST_NGRAM, Encoded, Lexicon, encode, mark_ignored
from firth.text.phrases import add_ngrams, join_phrases, learn_phrases
from firth.text.stream import Kind, Stream, intern
from firth.text.stripping import checked_pattern
from firth.text.summary import counted
from firth.text.tokenizer import Tokenizer

_REMOVED_KINDS = {
    Kind.STOP: ("the stop list", "`stop_words=None` keeps every word"),
    Kind.NUMBER: ("the rule for numbers", "`keep_numbers=True` keeps numbers"),
    Kind.ADDRESS: ("the rule for addresses and markup", "addresses and markup are never words"),
    Kind.UNSEGMENTED: ("the rule for unsegmented text", '`language="zh"` segments Chinese'),
}


@dataclass(frozen=True)
class Preparation:
    """The options of `Corpus.from_texts`; docs/preparing-text.md explains them."""

    language: str = "en"
    stop_words: languages.Words | None = "auto"
    extra_stop_words: languages.Words | None = None
    stem: bool = False
    ngrams: int = 1
    phrases: bool = False
    min_df: Any = "auto"
    max_df: Any = "auto"
    min_count: int | None = None
    max_words: int | None = None
    strip: Any = None
    deduplicate: bool = False
    keep_case: bool = False
    keep_numbers: bool = False

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Preparation":
        check_names(options, [field.name for field in fields(cls)])
        return cls(**options)

    def __post_init__(self) -> None:
        for name in ("stem", "phrases", "deduplicate", "keep_case", "keep_numbers"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise SettingError(f"`{name}=` takes True or False, not {getattr(self, name)!r}.")
        check_whole("ngrams", self.ngrams, 1, LONGEST_NGRAM)
        self.filters()

    @property
    def has_default_stop_words(self) -> bool:
        return isinstance(self.stop_words, str) and self.stop_words == "auto"

    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults, as JSON values. A file of words is replaced by its words."""
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        options |= {"language": languages.language_code(self.language), "strip": checked_pattern(self.strip)}
        for name in ("extra_stop_words",) if self.has_default_stop_words else ("stop_words", "extra_stop_words"):
            if options[name] is not None:
                options[name] = sorted(set(map(str, languages.listed_words(options[name], name))))
        plain = {name: _plain(value) for name, value in options.items()}
        return {name: value for name, value in plain.items() if value != getattr(Preparation, name)}

    def filters(self) -> Filters:
        given = Filters(self.min_df, self.max_df, self.min_count, self.max_words)
        return replace(
            given,
            min_df=None if given.min_df == "auto" and self.min_count is not None else given.min_df,
            max_df=None if given.max_df == "auto" and self.stop_words is None else given.max_df,
        )

    def tokenizer(self) -> Tokenizer:
        language = languages.language_code(self.language)
        is_automatic = self.has_default_stop_words
        stop_words = languages.default_stop_words(language) if is_automatic else set()
        if not is_automatic and self.stop_words is not None:
            stop_words.update(languages.listed_words(self.stop_words, "stop_words"))
        if self.extra_stop_words is not None:
            stop_words.update(languages.listed_words(self.extra_stop_words, "extra_stop_words"))
        if self.stem:
            languages.stemmer(language)
        return Tokenizer(
            language,
            keep_letters=not is_automatic,
            keep_case=bool(self.keep_case),
            keep_numbers=bool(self.keep_numbers),
            stem=bool(self.stem),
            strip=checked_pattern(self.strip),
        ).stopping(stop_words)


class Prepared(NamedTuple):
    lexicon: Lexicon
    encoded: Encoded
    first_copies: np.ndarray
    removed: dict[str, dict[str, int]]
    notes: list[str]
    everything: Stream  # every token, before anything was removed
    term_counts: np.ndarray  # of `everything`


def _plain(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return int(value)
    # Through its text, 0.1 in 32 bits stays 0.1.
    return float(Fraction(str(value))) if isinstance(value, Real) else value


def check_names(options: Collection[str], known: list[str]) -> None:
    for name in options:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            cure = f"Did you mean `{close[0]}=`?" if close else f"The options are {', '.join(known)}."
            raise SettingError(f"There is no option `{name}=` here. {cure}")


def prepare(texts: pl.Series, settings: Preparation, tokenizer: Tokenizer) -> Prepared:
    everything = tokenizer.tokenize(texts, joins=settings.phrases or settings.ngrams > 1)
    counts = everything.term_counts()
    unspaced.refuse_unsegmented(everything.terms, counts, tokenizer.language)
    removed = _removed_kinds(everything.terms, counts)
    if not everything.is_kind(Kind.WORD).any():
        raise InputError(_why_no_words(removed, tokenizer))

    first_copies = find_first_copies(everything)
    counts_once = first_copies == np.arange(len(texts)) if settings.deduplicate else np.ones(len(texts), bool)
    stream = everything.keep(everything.is_kind(Kind.WORD, Kind.UNSEGMENTED))
    filters = settings.filters()
    phrases = (
        learn_phrases(stream.in_rows(counts_once), filters.fewest_rows(counts_once.sum())) if settings.phrases else []
    )
    stream = tokenizer.stop_phrases(add_ngrams(join_phrases(stream, phrases), settings.ngrams))

    candidates = stream.keep(stream.is_kind(Kind.WORD, Kind.NGRAM)).in_rows(counts_once)
    if not len(candidates.codes):
        raise InputError("No words are left after the stop list: `stop_words=None` keeps every word.")
    vocabulary = filters.choose(candidates)
    lexicon = Lexicon(vocabulary.words, tokenizer, vocabulary.keys, phrases, int(settings.ngrams))
    encoded = encode(stream, mark_ignored(vocabulary.term_ids, stream.terms))
    notes = vocabulary.notes + _notes(settings, lexicon, int((~counts_once).sum()))
    return Prepared(lexicon, encoded, first_copies, removed | vocabulary.removed, notes, everything, counts)


def _notes(settings: Preparation, lexicon: Lexicon, n_duplicates: int) -> list[str]:
    notes = []
    if settings.has_default_stop_words and not languages.default_stop_words(lexicon._reader.language):
        notes.append("There is no built-in stop list for this language; `stop_words=` takes a file of your own.")
    if n_duplicates:
        notes.append(f"Models will not train on {counted(n_duplicates, 'duplicate')} of earlier rows.")
    if settings.phrases:
        notes.append(f"Learnt {counted(len(lexicon._key_ids.keys() & set().union(*lexicon._phrases)), 'phrase')}.")
    return notes


def find_first_copies(stream: Stream) -> np.ndarray:
    """For each row, the first with the same words and numbers: case, spacing, punctuation and addresses may differ."""
    stream = stream.keep(~stream.is_kind(Kind.ADDRESS))
    words = intern(stream.terms["word"].str.to_lowercase())[0][stream.codes]
    firsts: dict[bytes, int] = {}
    return np.array(
        [
            firsts.setdefault(hashlib.sha256(words[start:end].data).digest(), row) if end > start else row
            for row, (start, end) in enumerate(pairwise(stream.offsets.tolist()))
        ],
        np.int64,
    )


def _removed_kinds(terms: pl.DataFrame, counts: np.ndarray) -> dict[str, dict[str, int]]:
    removed = {}
    for kind, (name, _) in _REMOVED_KINDS.items():
        chosen = terms["kind"].to_numpy() == kind
        if chosen.any():
            removed[name] = {"words": terms["word"].filter(chosen).n_unique(), "tokens": int(counts[chosen].sum())}
    return removed


def _why_no_words(removed: Collection[str], tokenizer: Tokenizer) -> str:
    causes = [(name, cure) for name, cure in _REMOVED_KINDS.values() if name in removed]
    if tokenizer.strip:
        causes.append(("`strip=`", "a narrower `strip=` keeps more"))
    if not causes:
        return "The texts have no words in them. If they come from a table, check that `text=` names the right column."
    names, cures = zip(*causes, strict=True)
    return f"No words are left after {' and '.join(names)}: {'; '.join(cures)}."
