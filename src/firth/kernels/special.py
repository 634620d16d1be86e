"""Logarithms and gamma functions of sixteen positive lanes at once, to about six digits."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from firth.kernels.jit import instruction, step
from firth.kernels.simd import _INT, _VECTOR, LANES, Lowering, _call, _lanes, _shuffle, fma, maximum, splat

# Stands in for zero, such as a row's padding, where a function has a pole.
TINY = 1e-18


@instruction
def log(_: Any, a: Any) -> Lowering:
    """np.log(a), but about -88 for zero."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        integers = ir.VectorType(_INT, LANES)

        def each(x: float) -> Any:
            return ir.Constant(_VECTOR, [float(np.float32(x))] * LANES)

        def multiply_add(*terms: Any) -> Any:
            return _call(builder, "llvm.fmuladd.v16f32", _VECTOR, terms)

        # a = 2**n * rest, with rest from sqrt(1/2) to sqrt(2). Then log(rest) = 2 atanh((rest - 1) / (rest + 1)).
        bits, places = builder.bitcast(arguments[0], integers), ir.Constant(integers, [23] * LANES)
        n = builder.ashr(builder.sub(bits, builder.bitcast(each(math.sqrt(0.5)), integers)), places)
        rest = builder.bitcast(builder.sub(bits, builder.shl(n, places)), _VECTOR)
        ratio = builder.fdiv(builder.fsub(rest, each(1)), builder.fadd(rest, each(1)))
        square, series = builder.fmul(ratio, ratio), each(2 / 9)
        for degree in (7, 5, 3, 1):
            series = multiply_add(series, square, each(2 / degree))
        return multiply_add(builder.sitofp(n, _VECTOR), each(math.log(2)), builder.fmul(series, ratio))

    return _lanes(_lanes), emit


@instruction
def largest(_: Any, a: Any) -> Lowering:
    """a.max()"""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        value = arguments[0]
        for half in (8, 4, 2, 1):
            other = _shuffle(builder, value, value, [i ^ half for i in range(LANES)])
            value = builder.select(builder.fcmp_ordered(">", value, other), value, other)
        return builder.extract_element(value, _INT(0))

    return types.float32(_lanes), emit


@step
def digamma(x: Any) -> Any:
    """scipy.special.digamma(x): three steps of the recurrence, and then the asymptotic series."""
    x, one = maximum(x, splat(TINY)), splat(1)
    far = x + splat(3)
    inverse = one / far
    square = inverse * inverse
    series = fma(fma(fma(splat(1 / 240), square, splat(-1 / 252)), square, splat(1 / 120)), square, splat(-1 / 12))
    steps = one / x + (x + far) / ((x + one) * (x + splat(2)))
    return log(far) + fma(series, square, splat(-0.5) * inverse) - steps


@step
def log_rising(x: Any, n: Any) -> Any:
    """gammaln(x + n) - gammaln(x), which keeps its digits when x is far larger than n."""
    one, two = splat(1), splat(2)
    x = maximum(x, splat(TINY))
    y = maximum(x + n, splat(TINY))
    steps = x / y * (((x + one) * (x + two)) / ((y + one) * (y + two)))
    x, y = x + splat(3), y + splat(3)
    ratio = y / x
    # The second term puts back what rounding took from a ratio near 1.
    log_ratio = log(ratio) + (n / x - (ratio - one)) / ratio
    return fma(x - splat(0.5), log_ratio, n * (log(y) - one)) + (_stirling(y) - _stirling(x)) + log(steps)


@step
def _stirling(x: Any) -> Any:
    inverse = splat(1) / x
    square = inverse * inverse
    return fma(fma(splat(1 / 1260), square, splat(-1 / 360)), square, splat(1 / 12)) * inverse
