"""firth evaluate"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from firth import catalog
from firth.cli.terminal import show, show_json
from firth.cli.topics import AsJson
from firth.cli.vectors import Method, VectorFile, open_any
from firth.errors import FormatError, InputError

if TYPE_CHECKING:
    from firth.vectors.word_vectors import WordVectors


def evaluate(
    path: VectorFile,
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="INPUT...", help="Files of analogies or of scored word pairs.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="Use only the first N words.")] = 300_000,
    method: Method = "add",
    as_json: AsJson = False,
) -> None:
    """Score word vectors on analogies and on people's ratings of word pairs."""
    held = open_any(path, limit)
    if held.kind in catalog.TOPIC_MODELS:
        raise FormatError(f"{path} holds topics, and firth evaluate scores word vectors. Make them with firth embed.")
    if not inputs:
        raise InputError(
            "Name a file to score the vectors on, with lines such as 'man king woman queen' or 'cat dog 7.5'."
        )
    scores = [{"file": name, **_score_vectors(held, name, limit, method)} for name in inputs]
    if as_json:
        show_json(scores)
        return
    for score in scores:
        (_show_pairs if score["test"] == "word_pairs" else _show_analogies)(score)


def _score_vectors(vectors: "WordVectors", path: str, limit: int, method: str) -> dict[str, Any]:
    from firth.evaluate import analogies, word_pairs
    from firth.evaluate.word_files import holds_pairs

    if holds_pairs(path):
        return {"test": "word_pairs", **asdict(word_pairs(vectors, path, limit=limit))}
    score = analogies(vectors, path, limit=limit, method=method)
    return {"test": "analogies", **vars(score), "sections": score.sections.to_dicts()}


def _show_pairs(score: dict[str, Any]) -> None:
    correlations = f"Spearman {score['spearman']:.3f}, Pearson {score['pearson']:.3f}"
    show(f"{score['file']}: {correlations}, on {_coverage(score, 'pairs')}")


def _show_analogies(score: dict[str, Any]) -> None:
    show(f"{score['file']}: accuracy {score['accuracy']:.3f}, on {_coverage(score, 'analogies')}")
    if len(score["sections"]) > 1:
        show("  accuracy  coverage  section")
        for section in score["sections"]:
            accuracy = "-" if section["accuracy"] is None else f"{section['accuracy']:.3f}"
            show(f"  {accuracy:>8}  {section['coverage']:>8.1%}  {section['section']}")


def _coverage(score: dict[str, Any], items: str) -> str:
    return f"{score['n_scored']:,} of {score['n_total']:,} {items} (coverage {score['coverage']:.1%})"
