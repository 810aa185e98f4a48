/* _Float16 and complex numbers in translated C. */
#include <complex.h>
#include <float.h>
#include <math.h>

#include "tests/c_functors/same.h"

/* A NaN's bits are not promised. */
#define REAL(...) BITS(isnan((double)(__VA_ARGS__)) ? 0.5 : (double)(__VA_ARGS__))
#define PARTS(...) (REAL(creal(__VA_ARGS__)), REAL(cimag(__VA_ARGS__)))

// clang-format off
#ifdef __FLT16_MANT_DIG__
SAME(halves_have_excess_precision_until_they_are_stored, {
    const _Float16 a = x % 2047;
    const _Float16 b = (x % 1001) / 7.0;
    _Float16 c = a * b / 64 + a;
    REAL(c), REAL(a * b), REAL(-(a * b)), REAL((_Float16)(a * b)), REAL(x & 1 ? a * b : a), REAL(b + 2049);
    REAL(b ?: 7);
    SEE(a * b == c), SEE(!b), SEE(a && b), SEE(sizeof(a * b)), SEE(sizeof(a * 1.0f)), SEE((int)b);
    c = b, c += 0.3, REAL(c), c *= a - 1, REAL(c), c = b, c /= 3, c -= b * b, REAL(c);
    c = b, REAL(c), c++, --c, c--, REAL(c);
    int whole = x % 100;
    whole += b;
    SEE(whole), REAL((_Float16)x), REAL((_Float16)((int64_t)x * x));
    const _Float16 tiny = b * 0x1p-20f;
    SEE(!!isnormal(tiny)), SEE(!!signbit(tiny)), SEE(!!isinf((_Float16)x));
})

SAME(halves_serve_in_constants_structs_and_unions, {
    static const _Float16 table[] = {0.1, -0.0, 65519, 65520, 0x1p-25, 0x1.01p-25, 2049, 2051, 1.5f16,
        [10] = -INFINITY};
    struct { char tag; _Float16 pair[2]; } item = {1, {table[(unsigned)x % 11]}};
    union { _Float16 number; uint16_t bits; } both = {item.pair[0]};
    __auto_type product = table[0] * (_Float16)(x % 100);
    SEE(both.bits), SEE(sizeof item), REAL(item.pair[1]), REAL(product), REAL(({ table[0] + table[8]; }));
})
#endif

SAME(complex_arithmetic_is_that_of_c, {
    static const double complex turn = 0.6 + 0.8 * I;
    static const struct { int tag; float complex z[3]; } sparse[2] = {{.z[1] = -I}};
    const float complex a = (float)(x % 1000) / 7 - x % 13 * I;
    const double complex b = x / 3.0 + 2.5i;
    float complex c = a * a - 2;
    PARTS(c), PARTS(a * b), PARTS(b * turn), PARTS(sparse[x & 1].z[(unsigned)x % 3]), PARTS(3 - a);
    PARTS(a / 3), PARTS(a * 0.1), PARTS(-a + x), PARTS(+conjf(a)), PARTS(~a), PARTS(~b * a);
    PARTS(x & 1 ? a : 0.1), PARTS(c / (1 + I)), PARTS(8 / (2 * I)), PARTS(a * INFINITY);
    PARTS((INFINITY + a) * (a + I * INFINITY));
    SEE(a == 0), SEE(a != b), SEE(!a), SEE(a && x), SEE(a ? 1 : 2), SEE((int)a), SEE(sizeof(a * 0.1));
    SEE(_Alignof(float complex));
    c *= b, c += 1, c -= a, c /= 2, c++, --c, PARTS(c);
    __real__ c = 1, __imag__ c += __real__ x, PARTS(c), REAL(__imag__ x);
    double real = 2;
    real *= b;
    struct { int tag; float _Complex z[2]; } item = {1, {a}};
    REAL(real), PARTS(item.z[0]), PARTS(item.z[1]), SEE(sizeof item), PARTS(cproj(a + INFINITY));
    PARTS(__builtin_complex(-0.0, (double)x)), PARTS(__builtin_complex((float)x, -0.0f));
})

RJ_FUNCTION(double complex, complex_function, (int which, double complex z), {
    const float complex w = z;
    const double complex results[] = {
        cabs(z), carg(z), cexp(z), clog(z), csqrt(z), cpow(z, 1.5 - 0.5 * I), csin(z), ccos(z), ctan(z),
        csinh(z), ccosh(z), ctanh(z), 1 / z,
        cabsf(w), cargf(w), cexpf(w), clogf(w), csqrtf(w), cpowf(w, 2), csinf(w), ccosf(w), ctanf(w), csinhf(w),
        ccoshf(w), ctanhf(w), 1 / w};
    return results[which];
});
// clang-format on

/* Zeros of either sign lie on both sides of the branch cuts. */
SLOW_TEST(the_functions_of_complex_h_are_close_to_the_hosts)
{
    enum { FUNCTIONS = 26, VALUES = 9, N = FUNCTIONS * VALUES * VALUES };
    static const double parts[VALUES] = {-45, -1.25, -0.0, 0, 1e-9, 0.6, 1, 3, 20};
    int *which = host_array(int, N);
    double complex *z = host_array(double complex, N);
    double complex *got = host_array(double complex, N);
    for (int i = 0; i < N; i++) {
        which[i] = i % FUNCTIONS;
        __real__ z[i] = parts[i / FUNCTIONS % VALUES];
        __imag__ z[i] = parts[i / FUNCTIONS / VALUES];
        z[i] = z[i] == 0 ? 2 : z[i];
    }
    assert_ok(rj_transform(rj, rj_zip(input(which, N), input(z, N)), rj_array(got, N), rj_fn(complex_function)));
    for (int i = 0; i < N; i++) {
        const double complex want = complex_function(which[i], z[i]);
        const double epsilon = which[i] < FUNCTIONS / 2 ? DBL_EPSILON : FLT_EPSILON;
        if (!(cabs(got[i] - want) <= 64 * epsilon * cabs(want)))
            fail_msg("Function %d of %g %+gi gives %.17g %+.17gi, not %.17g %+.17gi.", which[i], creal(z[i]),
                     cimag(z[i]), creal(got[i]), cimag(got[i]), creal(want), cimag(want));
    }
}
