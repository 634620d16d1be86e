"""From the scores of many numbers of topics to a range, in plain words."""

from typing import NamedTuple

import numpy as np
import polars as pl

# A measure that moves less than this over all the numbers tried is not stretched to look as if it had an opinion.
# For perplexity it is in natural logs.
_LEAST_SPAN = {"perplexity": 0.05, "coherence": 0.1, "exclusivity": 0.2, "stability": 0.2}
_NEARLY_BEST = 0.05
# A measure that is this much of its span below its own best, all through the range, disagrees with the advice.
_OBJECTION = 0.15
_FURTHEST = 2


class Advice(NamedTuple):
    low: int
    best: int
    high: int
    lines: list[str]


def advise(table: pl.DataFrame) -> Advice:
    """Held-out fit tends to ask for more topics and the other measures for fewer, so each side has half the say."""
    numbers = table["n_topics"].unique().sort().to_numpy()
    losses = {str(name): _loss(str(name), rows) for (name,), rows in table.group_by("measure", maintain_order=True)}
    # Without probabilities, coherence is the only measure that can ask for more.
    lead = "perplexity" if "perplexity" in losses else "coherence"
    total = (losses[lead] + np.mean([loss for name, loss in losses.items() if name != lead], axis=0)) / 2
    best = int(total.argmin())
    is_near = (total <= total[best] + _NEARLY_BEST) & (
        np.abs(np.log(numbers / numbers[best])) <= np.log(_FURTHEST) + 1e-9
    )
    low = high = best
    while low > 0 and is_near[low - 1]:
        low -= 1
    while high < len(numbers) - 1 and is_near[high + 1]:
        high += 1
    if lead != "perplexity":
        # None of the measures notices a theme that is left out, so more topics that are as good are better.
        best = high
    lines = [_verdict(numbers[low], numbers[best], numbers[high]), _agreement(losses, numbers, slice(low, high + 1))]
    if lead != "perplexity":
        lines.append("With no held-out fit to ask for more, this advice leans to few topics.")
    if high == len(numbers) - 1:
        lines.append(f"{numbers[high]:,} was the most tried, and more may do as well or better.")
    if low == 0 and numbers[0] > 2:
        lines.append(f"{numbers[0]:,} was the fewest tried, and fewer may do as well or better.")
    return Advice(int(numbers[low]), int(numbers[best]), int(numbers[high]), lines)


def _loss(measure: str, rows: pl.DataFrame) -> np.ndarray:
    """0 at a measure's best, and at most 1 at its worst."""
    values = rows.sort("n_topics")["value"].to_numpy()
    values = np.log(values) if measure == "perplexity" else -values
    return (values - values.min()) / max(np.ptp(values), _LEAST_SPAN[measure])


def _verdict(low: int, best: int, high: int) -> str:
    if low == high:
        return f"Try {best:,} topic{'s' * int(best != 1)}: of the numbers tried, no other beside it does as well."
    return f"Try between {low:,} and {high:,} topics, starting with {best:,}."


def _agreement(losses: dict[str, np.ndarray], numbers: np.ndarray, advised: slice) -> str:
    objections = [
        f"{name} is best at {numbers[loss.argmin()]:,}"
        for name, loss in losses.items()
        if loss[advised].min() > _OBJECTION
    ]
    if not objections:
        return "The measures agree: each is at or near its best there."
    return (
        f"The measures disagree, so this is a compromise: {', and '.join(objections)}. "
        "Fewer topics are broader and more are finer; read some of each, and choose for your purpose."
    )
