/* A kernel has an element in registers, unless it is large. It has copies of host arrays, and constants of its own.
 * So text that returns or stores the address of any of these would leave a pointer that leads nowhere. */
#include "lib/dispatch/addresses.h"

typedef struct {
    Visitor visitor;
    const Run *run;
    Fault *doubt;
} Review;

static bool is_on_host(const Run *run, const Iter *array)
{
    return array->length && location_of(run, array).memory == IN_HOST_MEMORY;
}

static bool writes_to_host(const Run *run)
{
    for (const Access *access = run->job->accesses; access; access = access->next)
        if (access->reach.writes && is_on_host(run, access->array))
            return true;
    return false;
}

static bool has_large_elements_on_host(const Run *run)
{
    for (const Access *access = run->job->accesses; access; access = access->next)
        if (is_large(access->array->type) && is_on_host(run, access->array))
            return true;
    return false;
}

/* What the operand is on the GPU, with the cure. NULL if it is the program's own memory. */
static const char *copy_in_kernel(const Run *run, const Term *operand)
{
    if (operand->kind == TERM_POINTER)
        return is_on_host(run, operand->source) ? "a host array; bind an array in device memory" : NULL;
    const bool is_in_place = is_large(operand->type) && !has_large_elements_on_host(run);
    return is_in_place ? NULL : "the element; " BIND_AND_INDEX;
}

static void review_call(const Review *review, const char *argument, const Term *call)
{
    const char *name = call->function->definition.name;
    const unsigned shown = shown_addresses(call);
    for (size_t k = 0; k < call->count && !review->doubt->status; k++) {
        const char *copy = shown >> k & 1 ? copy_in_kernel(review->run, call->operands[k]) : NULL;
        if (copy)
            fault_set(review->doubt, RJ_ERROR_ARGUMENT,
                      "%s: %s uses the address of parameter %zu, which on the GPU is a copy of %s, or use RJ_CPU "
                      "with host arrays",
                      argument, name, k + 1, copy);
    }
    if (!review->doubt->status && call->function->addresses.gives_out_constants && writes_to_host(review->run))
        fault_set(review->doubt, RJ_ERROR_ARGUMENT,
                  "%s: %s may write the address of a constant on the GPU to host memory; give an index in its "
                  "place, or use RJ_CPU with host arrays",
                  argument, name);
}

static void review_formula(Visitor *visitor, const Formula *formula)
{
    for (size_t k = 0; k < formula->count; k++)
        if (formula->terms[k]->kind == TERM_CALL)
            review_call((const Review *)visitor, formula->argument, formula->terms[k]);
}

bool has_true_addresses(const Run *run, Fault *doubt)
{
    Review review = {{.formula = review_formula}, run, doubt};
    doubt->status = RJ_OK;
    for (const Step *step = run->job->steps; step; step = step->next)
        visit_step(&review.visitor, step);
    return doubt->status == RJ_OK;
}
