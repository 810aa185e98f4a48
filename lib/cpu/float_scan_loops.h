/* The loops of float_scan.c, which includes this once for each type: T, with NAMED(name) for its names. */

typedef T NAMED(Four) __attribute__((vector_size(4 * sizeof(T))));

/* Knuth's two-sum. The new `high` is the part's last result, and adding the new `low` leaves it so: the next part
 * goes on from just there. Where that fails, as after an overflow, `low` is dropped. */
static inline Carry NAMED(carry_after)(T high, T low, T sum)
{
    const T addend = low + sum;
    const T rounded = high + addend;
    const T taken = rounded - high;
    const T rest = (high - (rounded - taken)) + (addend - taken);
    return (Carry){rounded, rest != 0 && rounded + rest == rounded ? rest : -0.0};
}

VECTOR_LOOP static T NAMED(scan)(const T *in, T *out, size_t count, Carry carry)
{
    const T none = (T)-0.0;
    for (size_t first = 0;; first += BLOCK) {
        const T high = (T)carry.high;
        const T low = (T)carry.low;
        const size_t end = smaller(first + BLOCK, count);
        size_t i = first;

        /* Four numbers at a time: pairs, then the second pair on the first, then all on the block's sum so far. */
        NAMED(Four) so_far = {none, none, none, none};
        for (; i + 4 <= end; i += 4) {
            NAMED(Four) x;
            if (count >= SHORTEST_PREFETCHED) {
                RJ_PREFETCH_(in + i, 0)
                RJ_PREFETCH_(out + i, 1)
            }
            memcpy(&x, in + i, sizeof x);
            x += (NAMED(Four)){none, x[0], none, x[2]};
            x += (NAMED(Four)){none, none, x[1], x[1]};
            x += so_far;
            so_far = (NAMED(Four)){x[3], x[3], x[3], x[3]};
            x = high + (low + x);
            memcpy(out + i, &x, sizeof x);
        }

        /* The rest of the run's last block. */
        T sum = so_far[0];
        for (; i < end; i++) {
            sum += in[i];
            out[i] = high + (low + sum);
        }
        if (end == count)
            return high + (low + sum);
        carry = NAMED(carry_after)(high, low, sum);
    }
}

VECTOR_LOOP static void NAMED(add_carry)(T *out, size_t count, T high, T low)
{
    for (size_t i = 0; i < count; i++)
        out[i] = high + (low + out[i]);
}
