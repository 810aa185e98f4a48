#include "lib/dispatch/trip.h"

/* Only a sort does enough with each byte to repay sending it: the CPU finishes any other primitive in about the
 * time that it takes to hand the data to the bus. From this length on, an H100 and its bus beat 16 cores. */
enum { LEAST_SORTED = 1 << 16 };

/* Starting the driver costs what the GPU saves on this many elements that are sorted by key. It saves five times
 * as much on those that are sorted by a test. */
enum { COST_OF_STARTING = 1 << 27, SAVING_BY_TEST = 5 };

static size_t saving_of(const Step *step)
{
    if (step->primitive != PRIMITIVE_SORT || step->length < LEAST_SORTED) return 0;
    return step->key ? step->length : saturating_multiply(step->length, SAVING_BY_TEST);
}

static bool kind_could_be_pointer(uint32_t kind)
{
    return kind == RJ_I64 || kind == RJ_U64;
}

/* `layout` is what the function's text says of a struct. */
static bool could_hold_pointer(const Type *type, const Layout *layout, bool in_integers)
{
    if (is_number(type)) return in_integers && kind_could_be_pointer(type->kind);
    for (size_t k = 0; in_integers && k < layout->count; k++)
        if (kind_could_be_pointer(layout->kinds[k])) return true;
    return !layout->count && type->size >= sizeof(void *);
}

typedef struct {
    Visitor visitor;
    bool in_integers, found;
} PointerSearch;

/* Built-ins follow nothing, and machine code that does is declined. So only what is given to text matters. */
static void search_calls(Visitor *visitor, const Formula *formula)
{
    PointerSearch *search = (PointerSearch *)visitor;
    for (size_t k = 0; k < formula->count; k++) {
        const Term *term = formula->terms[k];
        for (size_t m = 0; term->kind == TERM_CALL && term->function->definition.source && m < term->count; m++)
            search->found |=
                could_hold_pointer(term->operands[m]->type, &term->function->layouts[1 + m], search->in_integers);
    }
}

/* A job that only the GPU can run is not held back for its integers. */
static bool could_follow_pointer(const Job *job)
{
    PointerSearch search = {{.formula = search_calls}, .in_integers = !job->without_loop.function};
    for (const Step *step = job->steps; step; step = step->next) visit_step(&search.visitor, step);
    return search.found;
}

/* The GPU is started once the context has forgone as much as that costs. So neither one call nor many lose much. */
const char *reason_to_stay(const Job *job)
{
    rj_context *context = job->context;
    if (context->backend == RJ_CPU) return "the context is RJ_CPU";
    size_t saving = 0;
    for (const Step *step = job->steps; step; step = step->next) saving = saturating_add(saving, saving_of(step));
    if (!saving && !job->without_loop.function) return "no array is in device memory";
    if (could_follow_pointer(job)) return "a function is given what could be a pointer to host memory";
    if (job->without_loop.function) return NULL;
    context->forgone = saturating_add(context->forgone, saving);
    return context->gpu || context->forgone >= COST_OF_STARTING ? NULL
                                                                : "starting the GPU would cost more than it saves";
}
