#include "lib/functor/number_pairs.h"
#include "lib/functor/operations.h"

/* `greatest + 1` and `least` are powers of two, so they are exact as doubles. */
static inline uint64_t saturate(double x, size_t size, bool has_sign)
{
    const uint64_t greatest = UINT64_MAX >> (64 - 8 * size + has_sign);
    const double beyond = 2 * (double)((greatest >> 1) + 1), least = has_sign ? -beyond : 0;
    if (x >= beyond) return greatest;
    if (x <= least) return has_sign ? ~greatest : 0;
    if (x != x) return 0;
    return has_sign ? (uint64_t)(int64_t)x : (uint64_t)x;
}

#define SATURATES(from, to) ((from) >= RJ_F32 && (to) > RJ_BOOL && (to) < RJ_F32)
#define HAS_SIGN(kind) ((kind) % 2 == RJ_I8 % 2)

#define DEFINE(from, From, to, To) \
    VECTOR_LOOP static bool convert_##from##_##to(size_t n, void *out, const void *a, const void *b) \
    { \
        (void)b; \
        for (size_t i = 0; i < n; i++) { \
            const From x = ((const From *)a)[i]; \
            ((To *)out)[i] = SATURATES(from, to) ? (To)saturate((double)x, sizeof(To), HAS_SIGN(to)) : (To)x; \
        } \
        return true; \
    }
NUMBER_PAIRS(DEFINE)

DenseLoop conversion_loop(const Type *from, const Type *to)
{
#define ROW(from, From, to, To) [from][to] = convert_##from##_##to,
    static const DenseLoop loops[RJ_BYTES][RJ_BYTES] = {NUMBER_PAIRS(ROW)};
    return loops[from->kind][to->kind];
}
