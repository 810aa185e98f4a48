/* Functors whose results on the test's backend must be those of calling them, bit for bit. */
#ifndef TESTS_C_FUNCTORS_SAME_H
#define TESTS_C_FUNCTORS_SAME_H

#include "tests/harness/harness.h"

RJ_DECLARE(static inline uint64_t stir(uint64_t hash, uint64_t value) {
    return (hash ^ value) * 0x100000001b3 + (hash >> 31);
});

/* A body reads `int32_t x`, and shows each integer that it computes with SEE, or the bits of a number with BITS. */
#define SAME(name, ...) SAME_AS(SLOW_TEST, name, __VA_ARGS__)
#define SAME_AS(test, name, ...) \
    RJ_FUNCTION(uint64_t, name##_functor, (int32_t x), { \
        uint64_t seen = 0; \
        __VA_ARGS__ \
        return seen; \
    }); \
    test(name) \
    { \
        assert_same(rj_fn(name##_functor), name##_functor); \
    }
#define SEE(...) (seen = stir(seen, (uint64_t)(__VA_ARGS__)))
#define BITS(...) \
    SEE(((union { \
            double number; \
            uint64_t bits; \
        }){(__VA_ARGS__)}) \
            .bits)

void assert_same(rj_functor functor, uint64_t (*function)(int32_t));

#endif
