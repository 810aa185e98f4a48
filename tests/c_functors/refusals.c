/* C that the GPU cannot run. It is refused there with its place, its cause and a cure, and runs on the CPU. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#undef NDEBUG
#include <assert.h>

#include "tests/c_functors/same.h"

/* `line` is where the definition stands. */
static void assert_only_on_the_cpu(rj_functor functor, int line, const char *cause, const char *cure)
{
    char place[40];
    snprintf(place, sizeof place, "refusals.c:%d: ", line);
    int32_t *out = blank(int32_t, 1);
    const rj_status status = rj_transform(rj, input_of(int32_t, 3), rj_array(out, 1), functor);
    if (running_on(ON_CPU)) {
        assert_ok(status);
        return;
    }
    assert_refused(status, RJ_ERROR_COMPILE, place, cause, cure);
    assert_blank(out, 1);
}

#define REFUSED(name, cause, cure, ...) \
    RJ_FUNCTION(int32_t, name##_functor, (int32_t x), __VA_ARGS__); \
    TEST(the_gpu_refuses_text_with_##name) \
    { \
        assert_only_on_the_cpu(rj_fn(name##_functor), __LINE__, cause, cure); \
    }

// clang-format off
// NOLINTBEGIN: the point is C that a careful programmer might not write.
static int offset = 1, warpSize = 2;
typedef struct { int a; } hidden;
struct secret { int a; };
enum shade { DARK };
static int min(int a, int b) { return a < b ? a : b; }
static int declared_only(int x) { return x; }
static int toupper(int x) { return x + 1; }

RJ_DECLARE(
    static int counter;
    extern const int elsewhere;
    static int declared_only(int x);
    static int precise(int x) { return x * (long double)1 / 3; }
    static int through(int x) { return precise(x); }
    static hidden labs_like(hidden h) { return h; }
    typedef struct { hidden inner; } wrapper;
    struct list { int length, items[]; };
    enum { FROM_FLOAT = (int)(1.5 * 2), AFTER };
    typedef int lanes __attribute__((vector_size(16)));
    static int sum(int count, ...) { return count; }
    static const int survivor = 41;
);
const int elsewhere = 4;
RJ_DECLARE(_Pragma("pack(push, 1)") struct squeezed { char a; int b; }; _Pragma("pack(pop)"));

REFUSED(a_global, "cannot see `offset`", "rj_bind", { return x + offset; })
REFUSED(a_global_with_a_name_of_cuda, "cannot see `warpSize`", "RJ_DECLARE", { return x + warpSize; })
REFUSED(a_function_with_a_name_of_cuda, "cannot see `min`", "RJ_DECLARE", { return min(x, 2); })
REFUSED(a_function_with_a_name_of_libc, "`toupper` is not the C library's", "RJ_DECLARE", { return toupper(x); })
REFUSED(a_typedef_from_outside, "cannot see `hidden`", "RJ_DECLARE", { hidden h = {x}; return h.a; })
REFUSED(a_struct_from_outside, "struct `secret`", "RJ_DECLARE", { return x + sizeof(struct secret); })
REFUSED(an_enum_from_outside, "enum `shade`", "RJ_DECLARE", { return (enum shade)x; })
REFUSED(a_member_from_outside, "cannot see `hidden`", "RJ_DECLARE", { return x + sizeof(wrapper); })
REFUSED(a_signature_from_outside, "cannot see `hidden`", "RJ_DECLARE", { return x + !labs_like; })
REFUSED(a_shared_variable, "`counter` is a static variable", "make it const", { return counter += x; })
REFUSED(a_static_local, "`calls` is a static variable", "make it const", { static int calls; return calls += x; })
REFUSED(an_extern_constant, "value of `elsewhere`", "initialize it", { return x + elsewhere; })
REFUSED(a_prototype_alone, "declared_only: the GPU cannot see its body", "RJ_DECLARE", { return declared_only(x); })
REFUSED(printing, "`printf` does input or output", "return what", { return printf("%.0d", x - 3); })
REFUSED(allocating, "`free` manages memory", "rj_bind", { free(NULL); return x; })
REFUSED(asserting, "ends the program", "NDEBUG", { assert(x); return x; })
REFUSED(long_double_in_a_helper, "precise: the GPU has no `long double`", "use double", { return through(x); })
REFUSED(a_long_double_literal, "`0.1L` is a `long double`", "drop the L", { return x * 0.1L; })
REFUSED(a_literal_that_rounds_twice, "long double", "drop the L", { return x * (double)0x1.000000000000080001p0L; })
REFUSED(complex_integers, "`_Complex`", "float and of double", { int _Complex z = x; return z; })
REFUSED(a_thread_local, "`_Thread_local`", "reduction", { static _Thread_local int a; return a += x; })
REFUSED(a_wide_atomic, "atomic object has 16 bytes", "atomic_flag", { return x + sizeof(_Atomic __int128); })
REFUSED(an_atomic_of_three_bytes, "has 3 bytes", "one of those sizes", { return x + sizeof(_Atomic struct { char a[3]; }); })
REFUSED(an_atomic_on_a_loose_struct, "aligned to its size", "_Alignas(8)", { struct { int a, b; } s = {x}, t = s; if (0) __atomic_load(&s, &t, 0); return t.a; })
REFUSED(an_array_of_loose_atomics, "array of _Atomic structs", "_Alignas(2)", { return x + sizeof(struct { _Atomic struct { char a, b; } s[2]; }); })
REFUSED(a_packed_atomic, "_Atomic member", "do not pack", { return x + sizeof(struct { char a; _Atomic int b; } __attribute__((packed))); })
REFUSED(assembly, "assembly", "write it in C", { __asm__("" : "+r"(x)); return x; })
REFUSED(a_variable_length, "variable length", "constant length", { int a[x]; return a[0] = x; })
REFUSED(a_flexible_member, "variable length or none", "constant length", { return x + sizeof(struct list); })
REFUSED(a_folded_float, "not made of integers", "as an integer", { return x + AFTER; })
REFUSED(a_vector, "attribute `vector_size`", "remove it", { lanes v = {x}; return v[0]; })
REFUSED(variable_arguments, "variable arguments", "pass an array", { return sum(x, 1); })
REFUSED(a_pragma_inside, "_Pragma", "#pragma pack", { return x + sizeof(struct squeezed); })
REFUSED(a_packed_member, "`packed`", "closing brace", { return x + sizeof(struct { char a; int b __attribute__((packed)); }); })
REFUSED(an_empty_struct, "struct is empty", "give it a member", { return x + sizeof(struct {}); })
REFUSED(wide_bit_field_arithmetic, "bit-field", "cast it", { struct { uint64_t a : 40; } s = {x}; return s.a << 39 > 0; })
REFUSED(a_static_union_of_bits, "static union", "in a struct", { static const union { int a : 3; } u = {1}; return x + u.a; })
REFUSED(a_return_from_an_expression, "`return`", "helper", { return ({ if (x) return 1; 2; }) + 1; })
REFUSED(a_break_from_an_expression, "`break`", "helper", { for (;;) x += ({ if (x) break; 2; }); return x; })
REFUSED(a_wide_string, "is wide", "use char", { return L"ab"[x & 1]; })
REFUSED(a_nan_with_a_payload, "payload", "union", { return x < nan("1"); })
REFUSED(a_range_with_an_effect, "range of elements", "loop", { int a[] = {[0 ... 1] = x++}; return a[1]; })

SAME_AS(TEST, in_a_functor_unused_declarations_that_the_gpu_refuses_do_no_harm, { SEE(x / 2 + survivor); })

RJ_DECLARE(typedef struct { int (*call)(int); } callback;);
RJ_FUNCTION(bool, is_set, (const callback *c), { return c->call; });
// NOLINTEND
// clang-format on

TEST_ON(ON_GPU, the_gpu_refuses_a_function_pointer_from_the_host)
{
    const rj_iter in = input(host_array(callback, 1), 1);
    assert_refused(rj_transform(rj, in, rj_array(blank(bool, 1), 1), rj_fn(is_set)), RJ_ERROR_COMPILE, "refusals.c",
                   "parameter 1 holds a function pointer");
}
