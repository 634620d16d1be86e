"""Gradient descent for word2vec, for every architecture and loss.

An example is a few input rows and a few output rows of one table. With `signs` +1 for an output that is right, -1 for
one that is wrong and 0 for padding, a step is three small matrix products (Ji et al. 2016):

    scores = table[inputs] @ table[outputs].T
    errors = -rate * d loss / d scores
    table[inputs] += errors @ table[outputs];  table[outputs] += errors.T @ table[inputs]

CBOW first replaces the inputs by their mean. The products take six outputs at a time, which fills twelve of AVX2's
sixteen registers; that is why the steps below spell out six of everything.
"""

from typing import Any, NamedTuple

import numpy as np

from firth.kernels.jit import kernel, step
from firth.kernels.simd import LANES, exp, fma, lane, load, maximum, prefetch, six_totals, splat, store, total

# Unsigned indices spare Numba its check for negative ones.
u64, f32 = np.uint64, np.float32

TILE = 6
# Smaller probabilities would lead to subnormal numbers, which some processors take a hundred times longer over.
_LEAST_EXPONENT = -40


class Examples(NamedTuple):
    """Example e has `inputs[input_starts[e] : input_starts[e + 1]]`, and likewise `outputs` with their `signs`.

    A row is named by where it starts in the flat table. There is at least one input. The outputs are padded to whole
    tiles, and for the full softmax to whole vectors too. `outputs` and `signs` have LANES spare entries at the end.
    """

    input_starts: np.ndarray
    inputs: np.ndarray
    output_starts: np.ndarray
    outputs: np.ndarray
    signs: np.ndarray


class Scratch(NamedTuple):
    """Room for a mini-batch: a score and a sign for each input and output, CBOW's means, and one mean's change."""

    scores: np.ndarray
    signs: np.ndarray
    means: np.ndarray
    change: np.ndarray


@kernel
def descend(
    table: np.ndarray, examples: Examples, scratch: Scratch, cbow: bool, softmax: bool, rates: tuple[float, float]
) -> float:
    """Learn from the examples while the rate goes from `rates[0]` to `rates[1]`; return the sum of their losses.

    A mini-batch, of as many examples as `scratch.means` has rows, is scored before any of it is learnt from.
    """
    n_examples, batch_size, loss = len(examples.input_starts) - 1, len(scratch.means), 0.0
    for first in range(0, n_examples, batch_size):
        last = min(first + batch_size, n_examples)
        rate = f32(rates[0] + (rates[1] - rates[0]) * first / n_examples)
        n_scores = _score_batch(table, examples, scratch, cbow, first, last)
        if softmax:
            loss += _softmax_errors(scratch, n_scores, examples.output_starts[1], rate)
        else:
            loss += _logistic_errors(scratch, n_scores, rate)
        _update_batch(table, examples, scratch, cbow, first, last)
    return loss


@step
def _score_batch(table: np.ndarray, examples: Examples, scratch: Scratch, cbow: bool, first: int, last: int) -> int:
    """Fill in the scores and their signs, input by input, and return how many there are."""
    width, at = table.shape[1], 0
    for e in range(first, last):
        start, stop = examples.input_starts[u64(e)], examples.input_starts[u64(e + 1)]
        # Windows overlap, so the only input that may be far from the processor is the newest.
        newest = examples.input_starts[u64(min(e + 3, len(examples.input_starts) - 1))] - 1
        for j in range(0, width, LANES):
            prefetch(table, _row(examples.inputs, newest) + j)
        if cbow:
            _average(table, examples.inputs, start, stop, scratch.means, (e - first) * width)
            at = _score(scratch.means, (e - first) * width, table, examples, e, scratch, at)
        else:
            for i in range(start, stop):
                at = _score(table, _row(examples.inputs, i), table, examples, e, scratch, at)
    store(scratch.scores, at, splat(f32(0)))
    store(scratch.signs, at, splat(f32(0)))
    return at


@step
def _update_batch(table: np.ndarray, examples: Examples, scratch: Scratch, cbow: bool, first: int, last: int) -> None:
    width, at = table.shape[1], 0
    ahead = examples.output_starts[u64(last)] - examples.output_starts[u64(first)]
    for e in range(first, last):
        start, stop = examples.input_starts[u64(e)], examples.input_starts[u64(e + 1)]
        begin, end = examples.output_starts[u64(e)], examples.output_starts[u64(e + 1)]
        if cbow:
            _update_from_mean(table, examples, e, scratch, (e - first) * width, at, ahead)
            at += end - begin
        else:
            for o in range(begin, end, TILE):
                _update_tile(table, examples, start, stop, o, scratch.scores, at + o - begin, end - begin, ahead)
            at += (stop - start) * (end - begin)


@step
def _row(rows: np.ndarray, i: int) -> int:
    return rows[u64(i)]


@step
def _tile(rows: np.ndarray, o: int) -> tuple[int, ...]:
    a, b, c = _row(rows, o), _row(rows, o + 1), _row(rows, o + 2)
    return a, b, c, _row(rows, o + 3), _row(rows, o + 4), _row(rows, o + 5)


@step
def _load_tile(table: np.ndarray, tile: tuple[int, ...], j: int) -> tuple[Any, ...]:
    a, b, c = load(table, tile[0] + j), load(table, tile[1] + j), load(table, tile[2] + j)
    return a, b, c, load(table, tile[3] + j), load(table, tile[4] + j), load(table, tile[5] + j)


@step
def _splat_tile(errors: np.ndarray, at: int) -> tuple[Any, ...]:
    a, b, c = splat(errors[u64(at)]), splat(errors[u64(at + 1)]), splat(errors[u64(at + 2)])
    return a, b, c, splat(errors[u64(at + 3)]), splat(errors[u64(at + 4)]), splat(errors[u64(at + 5)])


@step
def _zero_tile() -> tuple[Any, ...]:
    zero = splat(f32(0))
    return zero, zero, zero, zero, zero, zero


@step
def _add_products(sums: tuple[Any, ...], x: Any, six: tuple[Any, ...]) -> tuple[Any, ...]:
    """sums + x * six"""
    a, b, c = fma(x, six[0], sums[0]), fma(x, six[1], sums[1]), fma(x, six[2], sums[2])
    return a, b, c, fma(x, six[3], sums[3]), fma(x, six[4], sums[4]), fma(x, six[5], sums[5])


@step
def _add_weighted(x: Any, weights: tuple[Any, ...], six: tuple[Any, ...]) -> Any:
    """x + (weights * six).sum(axis=0)"""
    x = fma(weights[2], six[2], fma(weights[1], six[1], fma(weights[0], six[0], x)))
    return fma(weights[5], six[5], fma(weights[4], six[4], fma(weights[3], six[3], x)))


@step
def _add_to(table: np.ndarray, at: int, change: Any) -> Any:
    """Add, and return what was there. One row after another, so that a row named twice gets both its changes."""
    before = load(table, at)
    store(table, at, before + change)
    return before


@step
def _add_to_tile(table: np.ndarray, tile: tuple[int, ...], j: int, changes: tuple[Any, ...]) -> tuple[Any, ...]:
    a, b = _add_to(table, tile[0] + j, changes[0]), _add_to(table, tile[1] + j, changes[1])
    c, d = _add_to(table, tile[2] + j, changes[2]), _add_to(table, tile[3] + j, changes[3])
    return a, b, c, d, _add_to(table, tile[4] + j, changes[4]), _add_to(table, tile[5] + j, changes[5])


@step
def _prefetch_tile(table: np.ndarray, examples: Examples, o: int, j: int) -> None:
    """Spread over an update, the next batch's fetches cost nothing; all at once they would stall it."""
    o = min(o, len(examples.outputs) - TILE)
    for k in range(TILE):
        prefetch(table, _row(examples.outputs, o + k) + j)


@step
def _average(table: np.ndarray, inputs: np.ndarray, start: int, stop: int, means: np.ndarray, mean: int) -> None:
    share = splat(f32(1) / f32(stop - start))
    for j in range(0, table.shape[1], LANES):
        sums = splat(f32(0))
        for i in range(start, stop):
            sums = sums + load(table, _row(inputs, i) + j)
        store(means, mean + j, sums * share)


@step
def _score(
    source: np.ndarray, row: int, table: np.ndarray, examples: Examples, e: int, scratch: Scratch, at: int
) -> int:
    """Append the scores of one vector against the outputs of example e. Each store's spare lanes are overwritten."""
    for o in range(examples.output_starts[u64(e)], examples.output_starts[u64(e + 1)], TILE):
        tile, sums = _tile(examples.outputs, o), _zero_tile()
        for j in range(0, table.shape[1], LANES):
            sums = _add_products(sums, load(source, row + j), _load_tile(table, tile, j))
        store(scratch.scores, at, six_totals(sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]))
        store(scratch.signs, at, load(examples.signs, o))
        at += TILE
    return at


@step
def _update_tile(
    table: np.ndarray,
    examples: Examples,
    start: int,
    stop: int,
    o: int,
    errors: np.ndarray,
    at: int,
    stride: int,
    ahead: int,
) -> None:
    """Move six outputs and all the inputs. The errors of input i start at `at + (i - start) * stride`."""
    tile = _tile(examples.outputs, o)
    for j in range(0, table.shape[1], LANES):
        _prefetch_tile(table, examples, o + ahead, j)
        changes = _zero_tile()
        for i in range(start, stop):
            x = load(table, _row(examples.inputs, i) + j)
            changes = _add_products(changes, x, _splat_tile(errors, at + (i - start) * stride))
        before = _add_to_tile(table, tile, j, changes)
        for i in range(start, stop):
            place, weights = _row(examples.inputs, i) + j, _splat_tile(errors, at + (i - start) * stride)
            store(table, place, _add_weighted(load(table, place), weights, before))


@step
def _update_from_mean(
    table: np.ndarray, examples: Examples, e: int, scratch: Scratch, mean: int, at: int, ahead: int
) -> None:
    """As in Mikolov's code, each input takes the mean's whole step and not its share of it."""
    width, change = table.shape[1], scratch.change
    for j in range(0, width, LANES):
        store(change, j, splat(f32(0)))
    for o in range(examples.output_starts[u64(e)], examples.output_starts[u64(e + 1)], TILE):
        tile, errors = _tile(examples.outputs, o), _splat_tile(scratch.scores, at)
        for j in range(0, width, LANES):
            _prefetch_tile(table, examples, o + ahead, j)
            changes = _add_products(_zero_tile(), load(scratch.means, mean + j), errors)
            store(change, j, _add_weighted(load(change, j), errors, _add_to_tile(table, tile, j, changes)))
        at += TILE
    for j in range(0, width, LANES):
        x = load(change, j)
        for i in range(examples.input_starts[u64(e)], examples.input_starts[u64(e + 1)]):
            _add_to(table, _row(examples.inputs, i) + j, x)


@step
def _logistic_errors(scratch: Scratch, n_scores: int, rate: np.float32) -> float:
    """With z = signs * scores: scores[:] = rate * signs * sigmoid(-z); return -log(sigmoid(z))[signs != 0].sum()."""
    zero, one, least = splat(f32(0)), splat(f32(1)), splat(f32(_LEAST_EXPONENT))
    loss = zero
    for at in range(0, n_scores, LANES):
        signs = load(scratch.signs, at)
        z = signs * load(scratch.scores, at)
        wrong_by, right_by = maximum(zero, zero - z), maximum(zero, z)
        odds = exp(maximum(least, zero - wrong_by - right_by))
        # sigmoid(-z) is odds / (1 + odds) for a positive z and 1 / (1 + odds) for a negative one.
        is_wrong = zero - maximum(zero - one, z * splat(f32(1e30)))
        store(scratch.scores, at, signs * splat(rate) * maximum(odds, is_wrong) / (one + odds))
        loss = fma(signs * signs, wrong_by + _log1p(odds), loss)
    return total(loss)


@step
def _log1p(x: Any) -> Any:
    """log(1 + x) to six digits for x from 0 to 1, by the series of 2 * atanh(x / (2 + x))."""
    y = x / (x + splat(f32(2)))
    square = y * y
    series = fma(fma(splat(f32(2 / 9)), square, splat(f32(2 / 7))), square, splat(f32(2 / 5)))
    return y * fma(fma(series, square, splat(f32(2 / 3))), square, splat(f32(2)))


@step
def _softmax_errors(scratch: Scratch, n_scores: int, n_outputs: int, rate: np.float32) -> float:
    """For each input: scores[:] = rate * ((signs > 0) - softmax(scores)); return the sum of -log p(right output)."""
    zero, loss = splat(f32(0)), 0.0
    for start in range(0, n_scores, n_outputs):
        # Padding scores zero and would hide a highest score far below that.
        highest = splat(f32(-np.inf))
        for at in range(start, start + n_outputs, LANES):
            signs = load(scratch.signs, at)
            highest = maximum(highest, fma(signs * signs - splat(f32(1)), splat(f32(1e30)), load(scratch.scores, at)))
        top = lane(highest, 0)
        for k in range(1, LANES):
            top = max(top, lane(highest, k))
        sums = right = zero
        for at in range(start, start + n_outputs, LANES):
            signs = load(scratch.signs, at)
            shifted = signs * signs * (load(scratch.scores, at) - splat(top))
            weights = signs * signs * exp(maximum(splat(f32(_LEAST_EXPONENT)), shifted))
            store(scratch.scores, at, weights)
            sums, right = sums + weights, fma(maximum(zero, signs), shifted, right)
        share = splat(f32(1) / total(sums))
        for at in range(start, start + n_outputs, LANES):
            is_right = maximum(zero, load(scratch.signs, at))
            store(scratch.scores, at, splat(rate) * (is_right - load(scratch.scores, at) * share))
        loss += np.log(total(sums)) - total(right)
    return loss
