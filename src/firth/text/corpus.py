"""The Corpus: documents as word ids or counts, with their vocabulary, ids, texts and metadata."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl
import scipy.sparse

from firth.display import Displayed
from firth.errors import InputError, SettingError
from firth.text import inputs, storage
from firth.text.diagnosis import diagnose
from firth.text.filters import Filters, tally
from firth.text.lexicon import Encoded, Lexicon, encode
from firth.text.preparation import Preparation, check_names, prepare
from firth.text.readers import Records, frame_records
from firth.text.splitting import Split, checked_split, paragraph_starts, segment_offsets, sentence_starts, split_texts
from firth.text.stream import offsets_of, ranges
from firth.text.summary import Summary, counted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Corpus(Displayed):
    """Documents ready for a model. Make one with `firth.read` or a `from_` method; no row is ever dropped.

    Row i is `tokens[offsets[i]:offsets[i + 1]]`, ids into `vocabulary`. A Corpus made from a matrix has only `counts`.
    """

    lexicon: Lexicon
    ids: list[str]
    metadata: pl.DataFrame
    n_tokens: np.ndarray  # known tokens in each row; floats if a matrix has fractions
    n_unknown: np.ndarray  # words in each row that the vocabulary lacks, stop words apart
    summary: Summary
    texts: pl.Series | None = None
    tokens: np.ndarray | None = None  # int32
    offsets: np.ndarray | None = None  # int64
    duplicate_of: np.ndarray | None = None  # with `deduplicate=True`, each row's first copy
    source: dict[str, Any] = field(default_factory=dict)
    _matrix: scipy.sparse.csr_matrix | None = None

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        *,
        metadata: Any = None,
        ids: Iterable[Any] | None = None,
        split: Split = None,
        **preparation: Any,
    ) -> Corpus:
        """Tokenise texts and choose a vocabulary. A missing text is an empty document.

        `split` is "paragraph" or a number of words. `preparation` is any of language, stop_words, extra_stop_words,
        stem, ngrams, phrases, min_df, max_df, min_count, max_words, strip, deduplicate, keep_case and keep_numbers.
        """
        given = Preparation.of(preparation).given()
        settings = Preparation(**given)
        tokenizer = settings.tokenizer()
        split = checked_split(split)
        series = inputs.text_series(texts)
        _check_not_empty(len(series))
        names, frame = inputs.id_list(ids, len(series)), inputs.metadata_frame(metadata, len(series))
        notes = []
        if split is not None:
            n_whole = len(series)
            series, names, frame = split_texts(series, names, frame, split, tokenizer)
            notes.append(f"Split {counted(n_whole, 'text')} into {counted(len(series), 'piece')}.")

        prepared = prepare(series, settings, tokenizer)
        corpus = cls._assemble(
            prepared.lexicon,
            names,
            frame,
            prepared.encoded,
            texts=series,
            duplicate_of=prepared.first_copies if settings.deduplicate else None,
            source={"preparation": given, "n_tokens_read": int(prepared.term_counts.sum())}
            | ({} if split is None else {"split": split}),
        )
        warnings = diagnose(series, names, prepared, settings)
        return corpus._telling(removed=prepared.removed, notes=notes + prepared.notes, warnings=warnings)

    @classmethod
    def from_frame(
        cls, frame: Any, *, text: Any = None, id: str | None = None, split: Split = None, **preparation: Any
    ) -> Corpus:
        """Like `from_texts`, for a pandas or Polars frame. The other columns become metadata."""
        return cls._from_records(frame_records(frame, text=text, id=id), split=split, **preparation)

    @classmethod
    def from_tokens(
        cls,
        token_lists: Iterable[Iterable[str]],
        *,
        metadata: Any = None,
        ids: Iterable[Any] | None = None,
        **filters: Any,
    ) -> Corpus:
        """Take tokens as they are. Nothing is removed unless min_df, max_df, min_count or max_words asks."""
        check_names(filters, [option.name for option in fields(Filters)])
        chosen = Filters(**filters)
        stream = inputs.token_stream(token_lists)
        _check_not_empty(len(stream.offsets) - 1)
        if not len(stream.codes):
            raise InputError("Every token list is empty, so there is no vocabulary.")
        vocabulary = chosen.choose(stream)
        corpus = cls._assemble(Lexicon(vocabulary.words), ids, metadata, encode(stream, vocabulary.term_ids))
        return corpus._telling(removed=vocabulary.removed, notes=vocabulary.notes)

    @classmethod
    def from_counts(
        cls,
        matrix: Any,
        vocabulary: Iterable[Any] | None = None,
        *,
        metadata: Any = None,
        ids: Iterable[Any] | None = None,
    ) -> Corpus:
        """Take a dense or sparse documents x words matrix of non-negative numbers."""
        counts = inputs.count_matrix(matrix)
        if vocabulary is None and inputs.is_frame(matrix):
            vocabulary = matrix.columns
        return cls._assemble(Lexicon(inputs.vocabulary_list(vocabulary, counts.shape[1])), ids, metadata, counts)

    @property
    def vocabulary(self) -> list[str]:
        return self.lexicon.words

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.lexicon)

    @cached_property
    def counts(self) -> scipy.sparse.csr_matrix:
        """The documents x words matrix, with sorted indices."""
        if self._matrix is not None:
            return self._matrix
        return tally(*self._sequence(), len(self.lexicon))

    def segments(self, unit: Literal["sentence", "paragraph", "document"]) -> np.ndarray:
        """Offsets into `tokens`. Sentences and paragraphs without tokens are left out; a token list is one of each."""
        if unit not in ("sentence", "paragraph", "document"):
            raise SettingError(f'A segment is a "sentence", a "paragraph" or a "document", not {unit!r}.')
        _, offsets = self._sequence()
        if unit == "document":
            return offsets
        if self.texts is None:
            return np.unique(offsets)
        find = sentence_starts if unit == "sentence" else paragraph_starts
        inner = segment_offsets(self.texts, self.lexicon, offsets, find)
        return np.unique(np.concatenate([offsets, inner]))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Corpus of {counted(len(self), 'document')} and {counted(len(self.lexicon), 'word')}>"

    def __getitem__(self, rows: Any) -> Corpus:
        """The rows at an index, a slice, a list of indices or a mask, with the same vocabulary."""
        chosen = inputs.row_numbers(rows, len(self))
        if self._matrix is not None:
            content = self._matrix[chosen]
        else:
            tokens, offsets = self._sequence()
            lengths = np.diff(offsets)[chosen]
            content = Encoded(
                tokens[ranges(offsets[chosen], lengths)], offsets_of(lengths), self.n_unknown[chosen], None
            )
        return self._assemble(
            self.lexicon,
            [self.ids[row] for row in chosen.tolist()],
            self.metadata[chosen] if self.metadata.width else None,
            content,
            n_unknown=self.n_unknown[chosen],
            texts=None if self.texts is None else self.texts.gather(chosen),
            duplicate_of=None if self.duplicate_of is None else _first_of_each(self.duplicate_of[chosen]),
            source=self._derived_source(),
        )

    def _sequence(self) -> tuple[np.ndarray, np.ndarray]:
        if self._matrix is not None:
            raise InputError("This corpus was made from a matrix, so it has no word order. Give texts or token lists.")
        if self.tokens is None or self.offsets is None:
            raise InputError("This was saved without its documents (`documents=False`). Give the documents again.")
        return self.tokens, self.offsets

    @classmethod
    def _assemble(
        cls, lexicon: Lexicon, ids: Any, metadata: Any, content: Encoded | scipy.sparse.csr_matrix, **rest: Any
    ) -> Corpus:
        """Make a Corpus of encoded tokens or a checked matrix, with a summary of the bare counts."""
        parts: dict[str, Any]
        if isinstance(content, Encoded):
            n_tokens = np.diff(content.offsets)
            parts = {"tokens": content.tokens, "offsets": content.offsets, "n_unknown": content.n_unknown}
        else:
            n_tokens = row_sums(content)
            parts = {"_matrix": content, "n_unknown": np.zeros(len(n_tokens), np.int64)}
        n_rows = len(n_tokens)
        return cls(
            lexicon=lexicon,
            ids=inputs.id_list(ids, n_rows),
            metadata=inputs.metadata_frame(metadata, n_rows),
            n_tokens=n_tokens,
            summary=Summary(n_rows, n_tokens.sum().item(), len(lexicon), int((n_tokens == 0).sum())),
            **parts | rest,
        )

    @classmethod
    def _from_records(cls, records: Records, **options: Any) -> Corpus:
        return cls.from_texts(records.texts, metadata=records.metadata, ids=records.ids, **options)._read_from(records)

    def _read_from(self, records: Records) -> Corpus:
        told = self._telling(
            notes=records.notes + self.summary.notes, warnings=records.warnings + self.summary.warnings
        )
        return replace(told, source=records.source | self.source)

    def _derived_source(self) -> dict[str, Any]:
        """The source of a corpus made from this one, which reading the same files again would not give."""
        return self.source | {"derived": True}

    def _telling(self, **account: Any) -> Corpus:
        return replace(self, summary=replace(self.summary, **account))

    def _state(self, documents: bool = True) -> dict[str, Any]:
        return storage.to_state({part.name: getattr(self, part.name) for part in fields(self)}, documents)

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Corpus:
        return cls(**storage.from_state(state))


def row_sums(matrix: scipy.sparse.csr_matrix) -> np.ndarray:
    """Integers wherever the cells are whole, whatever their type."""
    sums = matrix @ np.ones(matrix.shape[1])
    is_whole = matrix.dtype.kind == "i" or np.array_equal(matrix.data, np.rint(matrix.data))
    return sums.astype(np.int64) if is_whole and sums.sum() < 2**53 else sums


def _check_not_empty(n_rows: int) -> None:
    if n_rows == 0:
        raise InputError("There are no documents. If they come from a generator, it may have been used up already.")


def _first_of_each(groups: np.ndarray) -> np.ndarray:
    _, firsts, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[group_of_row]
