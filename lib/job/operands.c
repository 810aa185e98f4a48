#include "lib/job/operands.h"

/* Every list ends with those for lengths that are known only when the job runs. */
// clang-format off
#define COMMON_OPERANDS \
    {"Condition", "HAS_CONDITION", offsetof(Step, condition), .use = OPERAND_LENGTH}, \
    {"RunLength", "HAS_RUN_LENGTH", offsetof(Step, exact_length), .use = OPERAND_LENGTH}, \
    {"EmptyIn", "HAS_EMPTY_IN", offsetof(Step, if_empty.in), .use = OPERAND_INPUT}, \
    {"EmptyOut", "HAS_EMPTY_OUT", offsetof(Step, if_empty.out), .use = OPERAND_EMPTY_OUT}, \
    {0}
// clang-format on

static const Operand copy_operands[] = {
    {"In", "HAS_IN", offsetof(Step, copy.in), OPERAND_INPUT, .in_place = true},
    {"Mask", "HAS_MASK", offsetof(Step, copy.mask), OPERAND_INPUT, .in_place = true},
    {"Out", "HAS_OUT", offsetof(Step, copy.out), OPERAND_OUTPUT, .in_place = true},
    COMMON_OPERANDS,
};

static const Operand reduce_operands[] = {
    {"In", "HAS_IN", offsetof(Step, reduce.fold.in), .use = OPERAND_INPUT},
    {"Init", "HAS_INIT", offsetof(Step, reduce.fold.init), .use = OPERAND_INPUT},
    {"Out", "HAS_OUT", offsetof(Step, reduce.out), .use = OPERAND_OUTPUT},
    {"Op", NULL, offsetof(Step, reduce.fold.op), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand scan_operands[] = {
    {"In", "HAS_IN", offsetof(Step, scan.fold.in), OPERAND_INPUT, .in_place = true},
    {"Keys", "HAS_KEYS", offsetof(Step, scan.keys), .use = OPERAND_INPUT},
    {"Init", "HAS_INIT", offsetof(Step, scan.fold.init), .use = OPERAND_INPUT},
    {"Segments", "HAS_SEGMENTS", offsetof(Step, scan.segments.bounds), OPERAND_INPUT, .has_own_length = true},
    {"Groups", "HAS_GROUPS", offsetof(Step, scan.segments.groups), OPERAND_INPUT, .has_own_length = true},
    {"Out", "HAS_OUT", offsetof(Step, scan.out), OPERAND_OUTPUT, .in_place = true},
    {"Op", NULL, offsetof(Step, scan.fold.op), .use = OPERAND_FORMULA},
    {"Test", NULL, offsetof(Step, scan.same), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand compact_operands[] = {
    {"In", "HAS_IN", offsetof(Step, compact.fold.in), .use = OPERAND_INPUT},
    {"Keys", "HAS_KEYS", offsetof(Step, compact.keys), OPERAND_INPUT, .in_place = true},
    {"Out", "HAS_OUT", offsetof(Step, compact.out), OPERAND_OUTPUT, .has_own_length = true},
    {"KeysOut", "HAS_KEYS_OUT", offsetof(Step, compact.keys_out), OPERAND_OUTPUT, .in_place = true,
     .has_own_length = true},
    {"Rest", "HAS_REST", offsetof(Step, compact.rest), OPERAND_OUTPUT, .has_own_length = true},
    {"CountOut", "HAS_COUNT_OUT", offsetof(Step, compact.count_out), .use = OPERAND_COUNT_OUT},
    {"Op", NULL, offsetof(Step, compact.fold.op), .use = OPERAND_FORMULA},
    {"Test", NULL, offsetof(Step, compact.test), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand check_segments_operands[] = {
    {"Segments", "HAS_SEGMENTS", offsetof(Step, check_segments.segments.bounds), OPERAND_INPUT,
     .has_own_length = true},
    {"Elements", "HAS_ELEMENTS", offsetof(Step, check_segments.elements), OPERAND_INPUT, .has_own_length = true},
    {"Out", "HAS_OUT", offsetof(Step, check_segments.segments.groups), .use = OPERAND_OUTPUT},
    COMMON_OPERANDS,
};

static const Operand segmented_reduce_operands[] = {
    {"In", "HAS_IN", offsetof(Step, segmented_reduce.fold.in), OPERAND_INPUT, .has_own_length = true},
    {"Init", "HAS_INIT", offsetof(Step, segmented_reduce.fold.init), .use = OPERAND_INPUT},
    {"Segments", "HAS_SEGMENTS", offsetof(Step, segmented_reduce.segments.bounds), OPERAND_INPUT,
     .has_own_length = true},
    {"Groups", "HAS_GROUPS", offsetof(Step, segmented_reduce.segments.groups), OPERAND_INPUT,
     .has_own_length = true},
    {"Out", "HAS_OUT", offsetof(Step, segmented_reduce.out), .use = OPERAND_OUTPUT},
    {"Op", NULL, offsetof(Step, segmented_reduce.fold.op), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand reduce_rows_operands[] = {
    {"In", "HAS_IN", offsetof(Step, reduce_rows.fold.in), .use = OPERAND_INPUT},
    {"Init", "HAS_INIT", offsetof(Step, reduce_rows.fold.init), .use = OPERAND_INPUT},
    {"Out", "HAS_OUT", offsetof(Step, reduce_rows.out), .use = OPERAND_OUTPUT},
    {"Op", NULL, offsetof(Step, reduce_rows.fold.op), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand exact_sum_operands[] = {
    {"In", "HAS_IN", offsetof(Step, exact_sum.in), OPERAND_INPUT, .has_own_length = true},
    {"Init", "HAS_INIT", offsetof(Step, exact_sum.init), .use = OPERAND_INPUT},
    {"Segments", "HAS_SEGMENTS", offsetof(Step, exact_sum.segments.bounds), OPERAND_INPUT, .has_own_length = true},
    {"Groups", "HAS_GROUPS", offsetof(Step, exact_sum.segments.groups), OPERAND_INPUT, .has_own_length = true},
    {"RunEnds", "HAS_RUN_ENDS", offsetof(Step, exact_sum.run_ends), OPERAND_INPUT, .has_own_length = true},
    {"RunCount", "HAS_RUN_COUNT", offsetof(Step, exact_sum.run_count), .use = OPERAND_INPUT},
    {"Out", "HAS_OUT", offsetof(Step, exact_sum.out), .use = OPERAND_OUTPUT},
    COMMON_OPERANDS,
};

static const Operand find_operands[] = {
    {"In", "HAS_IN", offsetof(Step, find.hits), .use = OPERAND_INPUT},
    {"Out", "HAS_OUT", offsetof(Step, find.out), .use = OPERAND_OUTPUT},
    COMMON_OPERANDS,
};

static const Operand histogram_operands[] = {
    {"In", "HAS_IN", offsetof(Step, histogram.values), .use = OPERAND_INPUT},
    {"Keys", "HAS_KEYS", offsetof(Step, histogram.bins), .use = OPERAND_INPUT},
    {"Init", "HAS_INIT", offsetof(Step, histogram.identity), .use = OPERAND_INPUT},
    {"Out", "HAS_OUT", offsetof(Step, histogram.table), OPERAND_OUTPUT, .has_own_length = true},
    {"Op", NULL, offsetof(Step, histogram.op), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand ordered_bins_operands[] = {
    {"In", "HAS_IN", offsetof(Step, ordered_bins.fold.in), OPERAND_INPUT, .has_own_length = true},
    {"Keys", "HAS_KEYS", offsetof(Step, ordered_bins.bins), .use = OPERAND_INPUT},
    {"Init", "HAS_INIT", offsetof(Step, ordered_bins.fold.init), .use = OPERAND_INPUT},
    {"Out", "HAS_OUT", offsetof(Step, ordered_bins.out), OPERAND_OUTPUT, .has_own_length = true},
    {"Op", NULL, offsetof(Step, ordered_bins.fold.op), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand merge_operands[] = {
    {"In", "HAS_IN", offsetof(Step, merge.values.first), OPERAND_INPUT, .has_own_length = true},
    {"Keys", "HAS_KEYS", offsetof(Step, merge.keys.first), OPERAND_INPUT, .has_own_length = true},
    {"OtherIn", "HAS_OTHER_IN", offsetof(Step, merge.values.second), OPERAND_INPUT, .has_own_length = true},
    {"OtherKeys", "HAS_OTHER_KEYS", offsetof(Step, merge.keys.second), OPERAND_INPUT, .has_own_length = true},
    {"Out", "HAS_OUT", offsetof(Step, merge.values.out), OPERAND_OUTPUT, .has_own_length = true},
    {"KeysOut", "HAS_KEYS_OUT", offsetof(Step, merge.keys.out), OPERAND_OUTPUT, .has_own_length = true},
    {"CountOut", "HAS_COUNT_OUT", offsetof(Step, merge.count_out), .use = OPERAND_COUNT_OUT},
    {"Test", NULL, offsetof(Step, merge.before), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand sort_operands[] = {
    {"In", "HAS_IN", offsetof(Step, sort.in), OPERAND_INPUT, .in_place = true},
    {"Written", "HAS_WRITTEN", offsetof(Step, sort.written), .use = OPERAND_INPUT},
    {"Spare", "HAS_SPARE", offsetof(Step, sort.spare), .use = OPERAND_INPUT},
    {"Segments", "HAS_SEGMENTS", offsetof(Step, sort.segments.bounds), OPERAND_INPUT, .has_own_length = true},
    {"Groups", "HAS_GROUPS", offsetof(Step, sort.segments.groups), OPERAND_INPUT, .has_own_length = true},
    {"Out", "HAS_OUT", offsetof(Step, sort.out), OPERAND_OUTPUT, .in_place = true},
    {"SpareOut", "HAS_SPARE_OUT", offsetof(Step, sort.spare_out), .use = OPERAND_OUTPUT},
    {"Op", NULL, offsetof(Step, sort.key_formula), .use = OPERAND_FORMULA},
    {"Test", NULL, offsetof(Step, sort.before), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

static const Operand selection_operands[] = {
    {"In", "HAS_IN", offsetof(Step, selection.in), OPERAND_INPUT, .has_own_length = true},
    {"Segments", "HAS_SEGMENTS", offsetof(Step, selection.segments.bounds), OPERAND_INPUT, .has_own_length = true},
    {"Groups", "HAS_GROUPS", offsetof(Step, selection.segments.groups), OPERAND_INPUT, .has_own_length = true},
    {"Ranks", "HAS_RANKS", offsetof(Step, selection.ranks), .use = OPERAND_INPUT},
    {"Out", "HAS_OUT", offsetof(Step, selection.out), OPERAND_OUTPUT, .has_own_length = true},
    {"Op", NULL, offsetof(Step, selection.key_formula), .use = OPERAND_FORMULA},
    {"Test", NULL, offsetof(Step, selection.before), .use = OPERAND_FORMULA},
    COMMON_OPERANDS,
};

const Operand *operands_of(const Step *step)
{
#define OPERANDS_ROW(primitive, name, Parameters) [primitive] = name##_operands,
    static const Operand *const lists[] = {PRIMITIVES(OPERANDS_ROW)};
    return lists[step->primitive];
}

Iter *operand_iter(const Step *step, const Operand *operand)
{
    const void *member = (const char *)step + operand->offset;
    return operand->use == OPERAND_FORMULA ? NULL : *(Iter *const *)member;
}

Formula *operand_formula(const Step *step, const Operand *operand)
{
    const void *member = (const char *)step + operand->offset;
    return operand->use == OPERAND_FORMULA ? *(Formula *const *)member : NULL;
}

Iter *operand_length(const Step *step, const Operand *operand)
{
    return operand->has_own_length ? length_in(operand_iter(step, operand)).exact : NULL;
}

void set_operand_iter(Step *step, const Operand *operand, Iter *it)
{
    void *member = (char *)step + operand->offset;
    *(Iter **)member = it;
}

Reach operand_reach(const Operand *operand)
{
    const bool is_input = operand->use == OPERAND_INPUT || operand->use == OPERAND_LENGTH;
    return (Reach){.reads = is_input, .writes = !is_input, .parallel = true};
}

void visit_operand(Visitor *visitor, const Step *step, const Operand *operand)
{
    visit_iter(visitor, operand_length(step, operand), (Reach){.reads = true});
    visit_iter(visitor, operand_iter(step, operand), operand_reach(operand));
    visit_formula(visitor, operand_formula(step, operand));
}

void visit_step(Visitor *visitor, const Step *step)
{
    EACH_OPERAND(operand, step)
        visit_operand(visitor, step, operand);
}
