"""Choosing the vocabulary by frequency."""

import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse

from firth.errors import InputError, SettingError
from firth.text.stream import Kind, Stream, intern
from firth.text.summary import counted, quoted

# Below either size the "auto" rules remove nothing.
_REAL_DOCUMENTS, _REAL_WORDS = 50, 2000
# More words than this in half the documents means long documents, whose subjects are among those words.
_MOST_COMMON_WORDS = 50


class Vocabulary(NamedTuple):
    words: list[str]  # in code-point order
    keys: list[str]
    term_ids: np.ndarray  # for each term of the stream, its word's id or -1
    removed: dict[str, dict[str, int]]
    notes: list[str]


@dataclass(frozen=True)
class Filters:
    """As in scikit-learn, a whole number for `min_df` or `max_df` counts documents and a float is a share of them."""

    min_df: Any = None
    max_df: Any = None
    min_count: int | None = None
    max_words: int | None = None

    def __post_init__(self) -> None:
        for name in ("min_df", "max_df"):
            _check_frequency(name, getattr(self, name))
        for name, least in (("min_count", 0), ("max_words", 1)):
            if getattr(self, name) is not None:
                check_whole(name, getattr(self, name), least)

    def choose(self, stream: Stream) -> Vocabulary:
        """The words of a stream that pass. Each is shown as its commonest spelling."""
        key_of_term, keys = intern(stream.terms["key"])
        term_counts = stream.term_counts()
        counts = np.bincount(key_of_term, term_counts, len(keys)).astype(np.int64)
        rows = np.bincount(tally(key_of_term[stream.codes], stream.offsets, len(keys)).indices, minlength=len(keys))
        n_rows = int(np.count_nonzero(np.diff(stream.offsets)))
        single_words = key_of_term[(term_counts > 0) & (stream.terms["kind"].to_numpy() == Kind.WORD)]
        is_real = n_rows >= _REAL_DOCUMENTS and int(np.count_nonzero(np.bincount(single_words))) >= _REAL_WORDS

        kept, removed, notes = counts > 0, {}, []
        for name, passes in self._rules(counts, rows, n_rows, is_real):
            removed[name] = _amount(counts[kept & ~passes])
            kept &= passes
            if not kept.any():
                raise InputError(
                    f"No words are left after {name}: the {counted(n_rows, 'document')} with words have each word in "
                    f"{rows[counts > 0].min():,} to {rows.max():,} of them. Loosen that filter or leave it out."
                )
            if "max_df" in name and not passes.all():
                notes.append(f"Some words were too common to keep{quoted(', '.join(sorted(keys.filter(~passes))))}.")
        if self.max_words is not None:
            ranked = pl.DataFrame({"count": -counts, "key": keys}).with_row_index().filter(kept).sort("count", "key")
            surplus = ranked["index"].to_numpy()[self.max_words :]
            removed[f"`max_words={self.max_words}`"] = _amount(counts[surplus])
            kept[surplus] = False

        spellings = stream.terms.select("word", "key", id=key_of_term, count=term_counts).filter(kept[key_of_term])
        shown = _commonest_spellings(spellings)
        ids = np.full(len(keys), -1, np.int32)
        ids[shown["id"].to_numpy()] = np.arange(shown.height)
        removed = {name: amount for name, amount in removed.items() if amount["words"]}
        return Vocabulary(shown["word"].to_list(), shown["key"].to_list(), ids[key_of_term], removed, notes)

    def fewest_rows(self, n_rows: int) -> int:
        """What `min_df` asks for, or for "auto" the least that it may ask of a real-sized corpus."""
        if self.min_df == "auto":
            return 2 if n_rows >= _REAL_DOCUMENTS else 1
        return math.ceil(_in_rows(self.min_df or 1, n_rows))

    def _rules(self, counts: np.ndarray, rows: np.ndarray, n_rows: int, is_real: bool) -> list[tuple[str, np.ndarray]]:
        """Each filter's name, and which words pass it."""
        rules = []
        if self.min_df == "auto":
            least = 2 if counts.sum() < 100_000 else 3 if counts.sum() < 1_000_000 else 5
            if is_real and counts[rows >= least].sum() > counts.sum() / 3:
                rules.append((f"`min_df={least}` (automatic)", rows >= least))
        elif self.min_df is not None:
            rules.append((f"`min_df={self.min_df}`", rows >= self.fewest_rows(n_rows)))
        if self.min_count is not None:
            rules.append((f"`min_count={self.min_count}`", counts >= self.min_count))
        if self.max_df == "auto":
            common = rows > n_rows / 2
            if is_real and common.sum() <= _MOST_COMMON_WORDS and counts[common].sum() < counts.sum() / 3:
                rules.append(("`max_df=0.5` (automatic)", ~common))
        elif self.max_df is not None:
            rules.append((f"`max_df={self.max_df}`", rows <= math.floor(_in_rows(self.max_df, n_rows))))
        return rules


def tally(tokens: np.ndarray, offsets: np.ndarray, n_words: int) -> scipy.sparse.csr_matrix:
    """The documents x words matrix of counts, with sorted indices."""
    ones = np.ones(len(tokens), np.int32)
    counts = scipy.sparse.csr_matrix((ones, tokens, offsets), shape=(len(offsets) - 1, n_words))
    # Two transposes sort the rows in linear time, and leave the caller's arrays alone.
    by_word = counts.tocsc()
    by_word.sum_duplicates()
    return by_word.tocsr()


def check_whole(name: str, value: Any, least: int, most: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise SettingError(f"`{name}=` takes a whole number {limits}, not {value!r}.")


def _check_frequency(name: str, value: Any) -> None:
    if value is None or (isinstance(value, str) and value == "auto"):
        return
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not (0 <= value <= 1 or (value > 1 and float(value).is_integer())):
        raise SettingError(f"`{name}=` takes a number of documents, or a share of them from 0.0 to 1.0, not {value!r}.")


def _in_rows(frequency: float, n_rows: int) -> Fraction:
    # In floats, 0.07 * 100 is more than 7.
    exact = Fraction(str(frequency))
    return exact if isinstance(frequency, Integral) or frequency > 1 else exact * n_rows


def _amount(counts: np.ndarray) -> dict[str, int]:
    return {"words": len(counts), "tokens": int(counts.sum())}


def _commonest_spellings(spellings: pl.DataFrame) -> pl.DataFrame:
    return (
        spellings.group_by("id", "key", "word")
        .agg(pl.col("count").sum())
        .sort("count", "word", descending=[True, False])
        .unique("id", keep="first")
        .sort("word")
    )
