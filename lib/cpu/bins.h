/* The numbers of bins, for the two primitives that reduce by them. */
#ifndef CPU_BINS_H
#define CPU_BINS_H

#include "lib/cpu/team.h"

/* A negative integer becomes a large bin. */
static inline const size_t *read_bins(const Iter *bins, Batch *batch, Positions at)
{
    const Type *wide = number_type(RJ_U64);
    const void *given = column_dense(batch, iter_read(bins, batch, at), bins->type, at.count);
    if (bins->type == wide)
        return given;
    size_t *widened = batch_take(batch, at.count, wide);
    conversion_loop(bins->type, wide)(at.count, widened, given, NULL);
    return widened;
}

/* Whether all are below `limit`. Otherwise the first that is not is noted, and blamed on `source`. */
static inline bool check_bins(const Iter *source, Batch *batch, const size_t *bins, size_t count, size_t limit)
{
    for (size_t i = 0; i < count; i++) {
        if (bins[i] < limit)
            continue;
        data_error_note(&batch->error, DATA_ERROR_INDEX, source->argument, bins[i], limit);
        return false;
    }
    return true;
}

#endif
