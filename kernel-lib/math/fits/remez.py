"""Weighted minimax fits by Remez's exchange on a grid, in 200-bit arithmetic."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from mpmath import mp as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

mp.prec = 200

Real = Any
Function = Callable[[Real], Real]

GRID_POINTS = 500
# The error of rounding each of the first few coefficients is made up for by fitting the later ones again.
REFITTED = 3


def round_to(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def grid(low: Real, high: Real) -> list[Real]:
    """Chebyshev's points, which crowd where a fit's extrema do and avoid the ends and the middle."""
    return [low + (high - low) * (1 - mp.cospi((i + mp.mpf(0.5)) / GRID_POINTS)) / 2 for i in range(GRID_POINTS)]


def evaluate(coefficients: Sequence[Real], x: Real) -> Real:
    return mp.polyval(coefficients[::-1], x)


def alternating_peaks(errors: Sequence[Real], count: int) -> list[int]:
    runs = groupby(range(len(errors)), key=lambda i: errors[i] > 0)
    peaks = [max(run, key=lambda i: abs(errors[i])) for _, run in runs]
    while len(peaks) > count:
        least = min(range(len(peaks)), key=lambda k: abs(errors[peaks[k]]))
        if least in (0, len(peaks) - 1) or len(peaks) == count + 1:
            peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
        else:
            neighbour = min(least - 1, least + 1, key=lambda k: abs(errors[peaks[k]]))
            peaks = [peak for k, peak in enumerate(peaks) if k not in (least, neighbour)]
    return peaks


def minimax(rows: Sequence[Sequence[Real]], targets: Sequence[Real], weights: Sequence[Real]) -> list[Real]:
    """The c that minimises the largest |weight * (row . c - target)|."""
    count = len(rows[0]) + 1
    reference = [(2 * k + 1) * len(rows) // (2 * count) for k in range(count)]
    for _ in range(40):
        system = [[*rows[i], (-1) ** k / weights[i]] for k, i in enumerate(reference)]
        *solution, level = mp.lu_solve(system, [targets[i] for i in reference])
        errors = [w * (mp.fdot(row, solution) - t) for row, t, w in zip(rows, targets, weights, strict=True)]
        if max(map(abs, errors)) < 1.01 * abs(level):
            return list(solution)
        reference = alternating_peaks(errors, count)
    raise ArithmeticError("the exchange does not converge")


def fit_polynomial(
    function: Function, weight: Function, points: Sequence[Real], terms: int, bits: int, given: Sequence[Real]
) -> tuple[list[Real], Real]:
    """Coefficients of `bits` bits, lowest first and starting with those given, and their largest weighted error."""
    samples = [(x, function(x), abs(weight(x))) for x in points]
    known = list(given)
    while len(known) < terms:
        first = len(known)
        solution = minimax(
            [[x**k for k in range(terms - first)] for x in points],
            [(y - evaluate(known, x)) / x**first for x, y, _ in samples],
            [w * abs(x) ** first for x, _, w in samples],
        )
        known += [round_to(c, bits) for c in (solution[:1] if first < REFITTED else solution)]
    return known, max(w * abs(evaluate(known, x) - y) for x, y, w in samples)


def fit_ratio(function: Function, points: Sequence[Real], terms: int, bits: int) -> tuple[list[Real], list[Real], Real]:
    """For a function that is 1 at 0: a numerator, a denominator of one more term, and their largest relative error."""
    samples = [(x, function(x)) for x in points]
    rows = [[x**k for k in range(terms - 1)] + [-y * x**k for k in range(terms)] for x, y in samples]
    denominator = [mp.binomial(terms, k) / 3**k for k in range(terms + 1)]
    # N - f D is linear in the coefficients; dividing by the last round's f D turns it into the relative error.
    for _ in range(5):
        weights = [x / abs(y * evaluate(denominator, x)) for x, y in samples]
        solution = [round_to(c, bits) for c in minimax(rows, [(y - 1) / x for x, y in samples], weights)]
        numerator, denominator = [1, *solution[: terms - 1]], [1, *solution[terms - 1 :]]
    error = max(abs(evaluate(numerator, x) / evaluate(denominator, x) / y - 1) for x, y in samples)
    return numerator, denominator, error
