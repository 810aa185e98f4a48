#include "lib/job/step.h"

const char *primitive_name(Primitive primitive)
{
#define NAME_ROW(primitive, name, Parameters) [primitive] = #name,
    static const char *const names[] = {PRIMITIVES(NAME_ROW)};
    return names[primitive];
}

const Fold *fold_of(const Step *step)
{
    switch (step->primitive) {
    case PRIMITIVE_REDUCE:
        return &step->reduce.fold;
    case PRIMITIVE_SCAN:
        return &step->scan.fold;
    case PRIMITIVE_COMPACT:
        return step->compact.fold.op ? &step->compact.fold : NULL;
    case PRIMITIVE_SEGMENTED_REDUCE:
        return &step->segmented_reduce.fold;
    case PRIMITIVE_REDUCE_ROWS:
        return &step->reduce_rows.fold;
    case PRIMITIVE_ORDERED_BINS:
        return &step->ordered_bins.fold;
    default:
        return NULL;
    }
}
