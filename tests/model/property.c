/* Runs one property on random shapes of iterator trees. */
#include "tests/model/property.h"

enum { LENGTHS_A_SHAPE = 4 };

Input some_input(size_t n, int depth)
{
    describe("\n  in: ");
    return random_input(n, depth);
}

Output some_output(size_t n, bool may_convert)
{
    describe("\n  out: ");
    return random_output(n, 2, may_convert);
}

Input some_real_input(size_t n, int depth)
{
    const Input in = some_input(n, depth);
    return converted_to(in, n, real_kind(in.kind));
}

Output some_real_output(size_t n)
{
    describe("\n  out: ");
    return random_real_output(n, 2);
}

void check_call(rj_status status, const Output *out)
{
    if (status)
        fail_msg("%s\n%s", description(), rj_error_message(rj));
    if (out)
        check_output(out);
}

void check_size(size_t got, size_t want)
{
    if (got != want)
        fail_msg("%s\nThe call gives %zu, not %zu.", description(), got, want);
}

/* On a GPU each shape is a kernel to compile. */
void try_shapes(void (*try_one)(size_t n))
{
    const size_t shapes = (running_on(ON_CPU) ? 20 : 4) * (running_in_full() ? 5 : 1);
    for (size_t k = 0; k < shapes; k++) {
        const uint64_t shape = random_bits();
        for (size_t round = 0; round < LENGTHS_A_SHAPE; round++) {
            const size_t n = random_below((size_t[]){3, 300, 5000, SEVERAL_TILES}[round]);
            shape_begin(shape);
            share_array(NULL);
            describe("Shape %zu, %zu items", k, n);
            try_one(n);
        }
    }
}
