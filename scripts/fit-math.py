#!/usr/bin/env python3
"""Derives the polynomials and constants of the float functions, and writes
core/src/math/{single,double}/fitted.rs. Needs mpmath and rustfmt.

Each polynomial minimises the largest weighted error by Lawson's method: least squares on Chebyshev
nodes, reweighted by the last error. Its coefficients are then rounded from the lowest up, and the
rest fitted again after each, so that they make up for the rounding.
"""

import struct
import subprocess
from collections import namedtuple
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 400
NODES = 160
LAWSON_ROUNDS = 6

Format = namedtuple("Format", "folder float word bits precision max_exponent")
SINGLE = Format("single", "f32", "u32", 32, 24, 127)
DOUBLE = Format("double", "f64", "u64", 64, 53, 1023)

# `weight` turns an error of the polynomial into a relative error of the function that uses it.
# `terms` holds the number of coefficients for f32 and for f64.
Fit = namedtuple("Fit", "name doc low high target weight terms")


def erf_saturation(form):
    """The first integer whose erf rounds to 1."""
    return next(x for x in range(1, 9) if mp.erfc(x) < mpf(2) ** -(form.precision + 1))


def odd_series(name, function, limit, terms):
    """`function(t) = t + t^3 * series(t^2)` for `|t| <= limit`."""
    root = mp.sqrt
    return Fit(
        f"{name}_series", f"`({name}(t) - t) / t³`, where `x = t²`", 0, limit**2,
        lambda x: (function(root(x)) - root(x)) / root(x) ** 3,
        lambda x: root(x) ** 3 / function(root(x)), terms)


def even_series(name, function, limit, terms):
    """`function(t) = 1 + t^2 * series(t^2)` for `|t| <= limit`."""
    return Fit(
        f"{name}_series", f"`({name}(t) - 1) / t²`, where `x = t²`", 0, limit**2,
        lambda x: (function(mp.sqrt(x)) - 1) / x, lambda x: x / function(mp.sqrt(x)), terms)


def fits(form):
    # A reduced argument can pass its ideal range, because the quotient is inexact.
    octave = mp.ln2 / 2 * mpf("1.001")
    octant = mp.pi / 4 * mpf("1.005")
    low, high = mp.sqrt(0.5) - 1, mp.sqrt(2) - 1
    root = mp.sqrt
    return [
        Fit("exp_series", "`(exp(x) - 1 - x) / x²`", -octave, octave,
            lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x), (5, 11)),
        Fit("exp2_series", "`(exp2(x) - 1) / x`", -0.5, 0.5,
            lambda x: (2**x - 1) / x, lambda x: x / 2**x, (6, 11)),
        odd_series("sinh", mp.sinh, octave, (3, 5)),
        even_series("cosh", mp.cosh, octave, (3, 5)),
        Fit("ln_series", "`(ln(1 + x) - x) / x²`", low, high,
            lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x), (8, 21)),
        Fit("ln_ratio_series", "`(2 atanh(t) - 2t - 2t³/3) / t⁵`, where `x = t²`",
            0, (high / (high + 2)) ** 2,
            lambda x: 2 * (mp.atanh(root(x)) / root(x) - 1 - x / 3) / x**2,
            lambda x: x**2 / 2, (3, 7)),
        Fit("inverse_cbrt_estimate", "`1 / cbrt(1 + x)`", low, high,
            lambda x: 1 / mp.cbrt(1 + x), lambda x: mp.cbrt(1 + x), (5, 11)),
        odd_series("sin", mp.sin, octant, (3, 6)),
        even_series("cos", mp.cos, octant, (4, 7)),
        odd_series("asin", mp.asin, mpf(0.5), (5, 13)),
        odd_series("atan", mp.atan, mpf(1), (9, 20)),
        Fit("erf_series", "`erf(t) / t - 1`, where `x = t²`", 0, 1,
            lambda x: mp.erf(root(x)) / root(x) - 1, lambda x: root(x) / mp.erf(root(x)), (7, 13)),
        Fit("ln_erfc", "`ln(1 - erf(1 + x))`", 0, erf_saturation(form) - 1,
            lambda x: mp.ln(mp.erfc(1 + x)), lambda x: mp.erfc(1 + x) / mp.erf(1 + x), (7, 18)),
    ]


def rounded(form, x):
    with mp.workprec(form.precision):
        return +mpf(x)


def solve(fit, form):
    """The coefficients from the lowest up, and the largest weighted error."""
    n = fit.terms[form is DOUBLE]
    middle, radius = (mpf(fit.high) + fit.low) / 2, (mpf(fit.high) - fit.low) / 2
    xs = [middle + radius * mp.cospi((i + mpf(0.5)) / NODES) for i in range(NODES)]
    ys, weights = [fit.target(x) for x in xs], [abs(fit.weight(x)) for x in xs]
    powers = [[x**j for x in xs] for j in range(2 * n - 1)]

    def errors(coefficients):
        return [abs(mp.polyval(coefficients[::-1], x) - y) * w for x, y, w in zip(xs, ys, weights)]

    def complete(fixed):
        free = range(len(fixed), n)
        matrix = mp.matrix([[moments[i + j] for j in free] for i in free])
        right = [sums[i] - mp.fdot(fixed, moments[i : i + len(fixed)]) for i in free]
        return fixed + list(mp.lu_solve(matrix, right))

    emphasis = [w * w for w in weights]
    for _ in range(LAWSON_ROUNDS):
        moments = [mp.fdot(emphasis, row) for row in powers]
        sums = [mp.fdot([e * y for e, y in zip(emphasis, ys)], row) for row in powers[:n]]
        last = errors(complete([]))
        worst = max(last)
        emphasis = [e * (error / worst + mpf(0.1)) for e, error in zip(emphasis, last)]
    fixed = []
    while len(fixed) < n:
        fixed.append(rounded(form, complete(fixed)[len(fixed)]))
    return fixed, max(errors(fixed))


def literal(form, x):
    """The shortest decimal that reads back as `x`, rounded to the format."""
    x = float(rounded(form, x))
    if form is DOUBLE:
        return repr(x)
    texts = (float(f"{x:.{digits}e}") for digits in range(9))
    return repr(next(t for t in texts if struct.pack("f", t) == struct.pack("f", x)))


def function(doc, signature, body):
    return f"\n/// {doc}\n#[kernel_fn(plain)]\npub(super) fn {signature} {{\n{body}\n}}\n"


def polynomial(form, fit):
    coefficients, error = solve(fit, form)
    top, second, *rest = [literal(form, c) for c in reversed(coefficients)]
    steps = [f"x.mul_add({top}, {second})"] + [f"x.mul_add(sum, {c})" for c in rest]
    body = "".join(f"let sum = {step};\n" for step in steps[:-1]) + steps[-1]
    span = f"from {float(fit.low):.3f} to {float(fit.high):.3f}"
    doc = f"{fit.doc}, {span}. It adds an error of 2^{float(mp.log(error, 2)):.1f}."
    print(f"{form.float} {fit.name}: {doc}")
    return function(doc, f"{fit.name}(x: {form.float}) -> {form.float}", body)


def constants(form):
    text = ""
    for name, doc, value, count in [
        ("LN_2", "ln(2)", mp.ln2, 2),
        ("LOG2_E", "log2(e)", 1 / mp.ln2, 2),
        ("LOG10_E", "log10(e)", 1 / mp.ln10, 2),
        ("HALF_PI", "π/2", mp.pi / 2, 3),
        ("TWO_THIRDS", "2/3", mpf(2) / 3, 2),
    ]:
        parts = []
        for _ in range(count):
            parts.append(rounded(form, value - mp.fsum(parts)))
        listed = ", ".join(literal(form, part) for part in parts)
        text += f"/// {doc}, as a sum.\npub(super) const {name}: [{form.float}; {count}] = [{listed}];\n"
    for name, doc, value in [
        ("CBRT_2", "The cube root of 2.", mp.cbrt(2)),
        ("ERF_SATURATION", "From here on, `erf` rounds to 1.", erf_saturation(form)),
    ]:
        text += f"/// {doc}\npub(super) const {name}: {form.float} = {literal(form, value)};\n"
    return text


def two_over_pi(form):
    """Branches and not a table, which would cost each shader a binding."""
    last = (form.max_exponent - form.precision - 1 + form.bits) // form.bits
    with mp.workprec((last + 5) * form.bits):
        words = [int(mp.ldexp(2 / mp.pi, i * form.bits)) % 2**form.bits for i in range(last + 4)]
    window = lambda i: "{ (" + ", ".join(f"{word:#x}" for word in words[i : i + 4]) + ") }"
    body = "".join(f"if first < {i + 1} {window(i)} else " for i in range(last)) + window(last)
    doc = "Four words of 2/π in binary. Word 0 is its integer part."
    return function(doc, f"two_over_pi_words(first: u32) -> ({', '.join([form.word] * 4)})", body)


HEADER = """//! Polynomials and constants. `scripts/fit-math.py` writes this file: change that instead.
//!
//! An error is relative to the result of the function that uses the polynomial.

#![expect(clippy::approx_constant, reason = "the script derives every digit")]

use zipwise_macros::kernel_fn;

"""

for form in (SINGLE, DOUBLE):
    path = Path(__file__).resolve().parent.parent / "core/src/math" / form.folder / "fitted.rs"
    polynomials = "".join(polynomial(form, fit) for fit in fits(form))
    path.write_text(HEADER + constants(form) + polynomials + two_over_pi(form))
    subprocess.run(["rustfmt", "--edition", "2024", path], check=True)
