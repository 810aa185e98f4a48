/* Functions whose last bits depend on the library: each is translated from libm's own machine code. */
#include "tests/lift/corpus/types.h"

#define UNARY(name) \
    CASE(0, double, of_##name, (double x), { return name(x); }) CASE(0, float, of_##name##f, (float x), { return name##f(x); })
#define BINARY(name) \
    CASE(0, double, of_##name, (double x, double y), { return name(x, y); }) \
    CASE(0, float, of_##name##f, (float x, float y), { return name##f(x, y); })

UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(cbrt) UNARY(erf) UNARY(erfc)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh)
UNARY(round) UNARY(nearbyint) UNARY(logb)
BINARY(pow) BINARY(atan2) BINARY(hypot) BINARY(fmod) BINARY(fdim) BINARY(nextafter)
CASE(0, double, of_frexp_and_ldexp, (double x), { int e; double m = frexp(x, &e); return ldexp(m, e / 2); })
CASE(0, double, of_modf, (double x), { double whole, part = modf(x, &whole); return whole - part; })
CASE(0, double, of_sincos, (double x), { return sin(x) * cos(x); })
