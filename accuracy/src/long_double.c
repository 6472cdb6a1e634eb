/* The C library's long double functions, which Rust cannot call: the reference for f64. */

#include <float.h>
#include <math.h>

/* The layout of `Truth` in truth.rs. */
struct truth {
    double nearest, spacing, excess;
};

int long_double_digits(void) { return LDBL_MANT_DIG; }

static struct truth describe(long double value) {
    double nearest = (double)value;
    if (!isfinite(nearest)) return (struct truth){nearest, 1, 0};
    int exponent = fabsl(value) < DBL_MIN ? DBL_MIN_EXP - 1 : ilogbl(value);
    double spacing = ldexp(DBL_EPSILON, exponent);
    return (struct truth){nearest, spacing, (double)((value - nearest) / spacing)};
}

#define UNARY(name) \
    struct truth true_##name(double x) { return describe(name##l(x)); }
#define BINARY(name) \
    struct truth true_##name(double x, double y) { return describe(name##l(x, y)); }

UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(cbrt) UNARY(erf) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
BINARY(pow) BINARY(hypot) BINARY(atan2)

struct truth true_log_base(double x, double base) { return describe(logl(x) / logl(base)); }
