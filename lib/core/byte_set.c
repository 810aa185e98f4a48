#include "lib/core/byte_set.h"

#include "lib/core/basics.h"

void byte_set_add(ByteSet *set, uint64_t begin, uint64_t end)
{
    begin = smaller(begin, LAST_BYTE) / BYTE_RUN_UNIT * BYTE_RUN_UNIT;
    end = round_up(smaller(end, LAST_BYTE), BYTE_RUN_UNIT);
    if (begin >= end)
        return;

    /* Absorb the runs that it overlaps or touches. */
    for (size_t k = set->count; k--;) {
        const ByteRun run = set->runs[k];
        if (run.end < begin || end < run.begin)
            continue;
        begin = smaller(begin, run.begin);
        end = larger(end, run.end);
        set->runs[k] = set->runs[--set->count];
    }
    if (set->count == MAX_BYTE_RUNS)
        *set = ALL_BYTES;
    else
        set->runs[set->count++] = (ByteRun){(uint32_t)begin, (uint32_t)end};
}
