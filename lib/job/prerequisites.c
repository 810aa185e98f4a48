#include "lib/job/prerequisites.h"

#include "lib/job/segments.h"

/* A segment's end, or 0 if it is empty. */
static Term *end_unless_empty(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)self;
    (void)use;
    Term *end = term_member(builder, arguments->at[0], 1);
    Term *is_filled = term_operation(builder, OP_LESS, term_member(builder, arguments->at[0], 0), end);
    return term_select(builder, is_filled, end, term_literal(builder, RJ_U64, 0));
}

static void add_reaches(Call *call, Iter *bounds, Iter *out)
{
    Iter *ends = transformed(call, bounds, functor_recipe(call, end_unless_empty, bounds->argument, NULL), USE_MAP);
    add_scan(call, (Scan){ends, out, .op = functor_builtin(call, RJ_MAX)});
}

/* The oldest comes first, since a later iterator may be built on it. */
static void add_in_order(Call *call, const Prerequisite *needed)
{
    if (!needed)
        return;
    add_in_order(call, needed->older);
    if (needed->segments)
        add_segment_check(call, needed->segments, ascending_within(fixed_length(PTRDIFF_MAX)));
    if (needed->segments && needed->array)
        add_reaches(call, needed->segments, needed->array);
    if (!needed->segments)
        add_copy(call, needed->source, needed->array);
}

void add_prerequisites(Call *call)
{
    Job *job = call->job;
    Step *const own = job->steps;
    job->steps = NULL;
    job->is_checked = false;
    add_in_order(call, call->prerequisites);
    call->prerequisites = NULL;

    Step *last = last_step(call);
    *(last ? &last->next : &job->steps) = own;
    for (Step *step = own; step; step = step->next)
        step->is_guarded |= job->is_checked;
}
