#!/usr/bin/env python3
"""Derives the maths library's polynomials and constants, and writes the headers beside this file.

It needs mpmath and takes half a minute. The build does not run it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from remez import Function, Real, fit_polynomial, fit_ratio, grid, mp, round_to

# From here on, two chains of half the length repay the one more multiplication.
SPLIT_FROM_TERMS = 9


@dataclass(frozen=True)
class Precision:
    name: str
    bits: int

    @property
    def is_float(self) -> bool:
        return self.name == "float"

    def choose(self, for_float: Real, for_double: Real) -> Real:
        return for_float if self.is_float else for_double

    def literal(self, value: Real) -> str:
        significand, exponent = float(round_to(mp.mpf(value), self.bits)).hex().split("p")
        return f"{significand.rstrip('0').rstrip('.')}p{int(exponent)}{'f' if self.is_float else ''}"


@dataclass(frozen=True)
class Fit:
    name: str
    formula: str
    function: Function
    # Turns the polynomial's error into the relative error of the result that it serves.
    weight: Function
    interval: tuple[Real, Real]
    # In float and in double; 0 where that precision does without it.
    terms: tuple[int, int]
    given: tuple[int, ...] = ()


def relative(
    name: str,
    formula: str,
    function: Function,
    interval: tuple[Real, Real],
    terms: tuple[int, int],
    given: tuple[int, ...] = (),
) -> Fit:
    return Fit(name, formula, function, lambda x: 1 / function(x), interval, terms, given)


def odd_tail(name: str, formula: str, function: Function, limit: Real, terms: tuple[int, int]) -> Fit:
    """P, where function(r) = r + r^3 P(r^2) for |r| <= limit."""
    return Fit(
        name,
        f"({formula} - r) / r^3 with x = r^2",
        lambda x: (function(mp.sqrt(x)) / mp.sqrt(x) - 1) / x,
        lambda x: x * mp.sqrt(x) / function(mp.sqrt(x)),
        (0, limit**2),
        terms,
    )


def exponential_fits() -> Iterator[Fit]:
    # A little more than ln(2) / 2, as the multiple of ln(2) comes from a rounded product.
    reach = mp.mpf("0.3467")
    natural, binary, decimal = (-reach, reach), (-0.5, 0.5), (-reach / mp.ln10, reach / mp.ln10)
    yield relative("expSeries", "e^x", mp.exp, natural, (6, 12), (1,))
    yield relative("exp2Series", "2^x", lambda x: 2**x, binary, (6, 12), (1,))
    yield relative("exp10Series", "10^x", lambda x: 10**x, decimal, (6, 12), (1,))
    yield relative("nativeExp2Series", "2^x", lambda x: 2**x, binary, (5, 0), (1,))
    yield Fit(
        "expm1Tail",
        "(e^x - 1 - x) / x^2",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.expm1(x),
        natural,
        (5, 10),
    )
    yield odd_tail("sinhTail", "sinh(r)", mp.sinh, 2, (4, 8))


def logarithm_and_root_fits() -> Iterator[Fit]:
    around_one = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    reach = (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)
    yield Fit(
        "log1pTail",
        "(ln(1 + x) - x) / x^2",
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: x**2 / mp.log1p(x),
        around_one,
        (8, 0),
    )
    yield relative("nativeLog2Series", "log2(1 + x) / x", lambda x: mp.log(1 + x, 2) / x, around_one, (6, 0))
    for name, order, formula, terms in (
        ("logRatioTail3", 1, "(ln((1 + s) / (1 - s)) - 2 s) / s^3", (3, 7)),
        ("logRatioTail5", 2, "(ln((1 + s) / (1 - s)) - 2 s - 2 s^3 / 3) / s^5", (0, 7)),
    ):
        yield log_ratio_tail(name, order, formula, reach, terms)
    yield relative("cbrtSeries", "cbrt(1 + x)", lambda x: mp.cbrt(1 + x), around_one, (3, 6))
    yield relative("rsqrtSeries", "1 / sqrt(x)", lambda x: x**-0.5, (3 / 4, 27 / 32), (2, 2))
    yield relative("nativeRsqrtSeries", "1 / sqrt(x)", lambda x: x**-0.5, (3 / 4, 27 / 32), (3, 0))


def log_ratio_tail(name: str, order: int, formula: str, reach: Real, terms: tuple[int, int]) -> Fit:
    def tail(x: Real) -> Real:
        head = sum(x**k / (2 * k + 1) for k in range(order))
        return 2 * (mp.atanh(mp.sqrt(x)) / mp.sqrt(x) - head) / x**order

    return Fit(name, f"{formula} with x = s^2", tail, lambda x: x**order / 2, (0, reach**2), terms)


def trigonometric_fits(precision: Precision) -> Iterator[Fit]:
    # More than pi / 4 by what the rounding of 2 / pi adds to the largest angle on the quick path.
    octant = (0, (mp.pi / 4 + precision.choose(0.043, 0.0001)) ** 2)
    yield relative("sinSeries", "sin(r) / r with x = r^2", lambda x: mp.sinc(mp.sqrt(x)), octant, (4, 7), (1,))
    yield relative("cosSeries", "cos(r) with x = r^2", lambda x: mp.cos(mp.sqrt(x)), octant, (4, 7), (1,))
    yield relative(
        "nativeSinpiSeries",
        "sin(pi r) / r with x = r^2",
        lambda x: mp.sinpi(mp.sqrt(x)) / mp.sqrt(x),
        (0, 0.25),
        (4, 0),
    )
    yield relative(
        "nativeCospiSeries",
        "cos(pi r) / (1 - 4 x) with x = r^2",
        lambda x: mp.cospi(mp.sqrt(x)) / (1 - 4 * x),
        (0, 0.25),
        (4, 0),
        (1,),
    )
    yield odd_tail("asinTail", "asin(r)", mp.asin, 0.5, (5, 12))
    yield odd_tail("atanTail", "atan(r)", mp.atan, 1, (7, 19))


def special_fits(precision: Precision) -> Iterator[Fit]:
    # Where erf is all but 1, the exponent must still be roughly right.
    least_weight = mp.ldexp(1, 6 - precision.bits)
    yield Fit(
        "erfExponent",
        "ln(erfc(x)) / x",
        lambda x: mp.log(mp.erfc(x)) / x,
        lambda x: x * max(mp.erfc(x) / mp.erf(x), least_weight),
        (0, precision.choose(4, 6)),
        (7, 21),
    )
    yield Fit(
        "inverseGammaTail",
        "(1 / gamma(1 + x) - 1) / x",
        lambda x: (mp.rgamma(1 + x) - 1) / x,
        lambda x: x / (mp.rgamma(1 + x) - 1),
        (-0.5, 0.5),
        (0, 16),
    )
    yield Fit(
        "stirlingTail",
        "r (ln(gamma(r)) - (r - 1/2) ln(r) + r - ln(2 pi) / 2) with x = 1 / r^2",
        lambda x: stirling_remainder(1 / mp.sqrt(x)) / mp.sqrt(x),
        lambda x: mp.sqrt(x) / mp.loggamma(1 / mp.sqrt(x)),
        (0, mp.mpf(1) / 12**2),
        (0, 5),
    )


def stirling_remainder(r: Real) -> Real:
    return mp.loggamma(r) - (r - 0.5) * mp.log(r) + r - mp.log(2 * mp.pi) / 2


def horner(precision: Precision, result: str, variable: str, coefficients: Sequence[Real]) -> list[str]:
    highest, *others = map(precision.literal, reversed(coefficients))
    steps = [f"  {result} = fma({result}, {variable}, {coefficient});" for coefficient in others]
    return [f"  {precision.name} {result} = {highest};", *steps]


def polynomial(precision: Precision, name: str, comment: str, coefficients: Sequence[Real]) -> str:
    if len(coefficients) < SPLIT_FROM_TERMS:
        body = [*horner(precision, "p", "x", coefficients), "  return p;"]
    else:
        # The lowest coefficient comes last, so that only one rounding is as large as the result's.
        body = [
            f"  const {precision.name} square = x * x;",
            *horner(precision, "odd", "square", coefficients[1::2]),
            *horner(precision, "even", "square", coefficients[2::2]),
            f"  return fma(fma(even, x, odd), x, {precision.literal(coefficients[0])});",
        ]
    return "\n".join([f"// {comment}", f"HELPER {precision.name} {name}({precision.name} x) {{", *body, "}"])


def describe(formula: str, interval: tuple[Real, Real], error: Real) -> str:
    return f"{formula} on [{float(interval[0]):.4g}, {float(interval[1]):.4g}]: 2^{float(mp.log(error, 2)):.1f}"


def polynomials(precision: Precision) -> Iterator[str]:
    fits = (*exponential_fits(), *logarithm_and_root_fits(), *trigonometric_fits(precision), *special_fits(precision))
    for fit in fits:
        if terms := precision.choose(*fit.terms):
            points = grid(*fit.interval)
            coefficients, error = fit_polynomial(fit.function, fit.weight, points, terms, precision.bits, fit.given)
            yield polynomial(precision, fit.name, describe(fit.formula, fit.interval, error), coefficients)

    interval = (0, precision.choose(10.25, 27.5))
    top, bottom, error = fit_ratio(
        lambda x: mp.erfc(x) * mp.exp(x * x), grid(*interval), precision.choose(5, 10), precision.bits
    )
    yield polynomial(precision, "erfcNumerator", describe("erfc(x) e^(x^2), as a ratio,", interval, error), top)
    yield polynomial(precision, "erfcDenominator", "The other part of that ratio.", bottom)


def pieces(value: Real, widths: Sequence[int]) -> Iterator[Real]:
    """Positive numbers of the given numbers of bits that add up to nearly the value."""
    for width in widths:
        piece = mp.fadd(value, 0, prec=width, rounding="d")
        value -= piece
        yield piece


def constants(precision: Precision) -> Iterator[str]:
    full = precision.bits
    # Short enough that its product with any exponent is exact.
    short = full - precision.choose(9, 12)
    for name, value, widths in (
        ("kLn2", mp.ln2, (short, full)),
        ("kLog10Of2", mp.log10(2), (short, full)),
        ("kHalfPi", mp.pi / 2, (full, full, full)),
    ):
        suffixes = ("High", "Low") if len(widths) == 2 else ("High", "Middle", "Low")
        for suffix, piece in zip(suffixes, pieces(value, widths), strict=True):
            yield f"static __constant {precision.name} {name}{suffix} = {precision.literal(piece)};"


def two_over_pi() -> str:
    words = 20
    with mp.workprec(64 * words + 64):
        fraction = int(mp.ldexp(2 / mp.pi, 64 * (words - 1)))
    digits = [f"0x{(fraction >> 64 * i) % 2**64:016x}," for i in reversed(range(words))]
    rows = ["    " + " ".join(digits[i : i + 5]) for i in range(0, words, 5)]
    comment = "// 2 / pi in base 2^64, from its integer part on."
    return "\n".join([comment, "static __constant ulong kTwoOverPi[] = {", *rows, "};"])


def write(name: str, purpose: str, parts: Sequence[str]) -> None:
    head = f"// Written by generate.py. {purpose}\n#pragma once"
    Path(__file__).with_name(name).write_text("\n\n".join([head, *parts]) + "\n")


def main() -> None:
    write("two_over_pi.h", "Enough digits to reduce the largest double.", [two_over_pi()])
    for precision in (Precision("float", 24), Precision("double", 53)):
        write(
            f"{precision.name}.h",
            "Each fit states its interval, and the relative error that it adds to its function.",
            ['#include "kernel-lib/support/builtin.h"', "\n".join(constants(precision)), *polynomials(precision)],
        )


if __name__ == "__main__":
    main()
