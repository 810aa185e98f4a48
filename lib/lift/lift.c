/* The lifter's entry point: takes one function's x86-64 machine code to CUDA text, or to the reason why it is
 * declined. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/lift/lifter.h"

enum { DEEP = 12 };

/* The library function by which the code left the functor's own object, if it has. */
static const char *outside_callee(const Lifter *l)
{
    uintptr_t outermost = 0;
    for (const Frame *frame = l->block ? l->block->frame : NULL; frame; frame = frame->parent)
        if (frame->first_outside)
            outermost = frame->first_outside;
    const char *name = outermost ? imported_name(own_object(l), outermost) : NULL;
    return name || !outermost ? name : "a function of another library";
}

void decline(Lifter *l, const char *format, ...)
{
    char *refusal = l->translation->refusal;
    const char *callee = outside_callee(l);
    const size_t size = sizeof l->translation->refusal;
    const size_t length = (size_t)(callee ? snprintf(refusal, size, "it calls %.80s, which ", callee)
                                          : snprintf(refusal, size, "it "));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal + length, size - length, format, arguments);
    va_end(arguments);
    /* Whichever limit that runs into, the recursion is the cause. */
    if (l->met_recursion && l->block && l->block->frame->depth > DEEP)
        snprintf(refusal, size, "it calls itself to a depth that has no small bound, and not as its last act");
    longjmp(l->escape, 1);
}

void *lifter_allocate(Lifter *l, Call *arena, size_t bytes)
{
    void *memory = call_allocate(arena, bytes);
    if (!memory) {
        l->out_of_memory = true;
        longjmp(l->escape, 1);
    }
    return memory;
}

void require_clean(Lifter *l, const Value *value, uint64_t bits, const char *use)
{
    if (l->signature->is_probe)
        return;
    if (value->taints[TAINT_FOREIGN] & bits) {
        l->blames_address = true;
        decline(l, "%s an address as data, or a register or flag that it has not set", use);
    }
    if (l->settled && value->taints[TAINT_UNDEFINED] & bits)
        decline(l, "%s bits that the calling convention leaves undefined", use);
}

static bool attempt(Lifter *l)
{
    if (setjmp(l->escape))
        return false;
    open_regions(l);
    Block *reached = follow_function(l);
    l->block = NULL;
    prune(l);
    print_function(l, reached, &l->translation->text);
    return true;
}

/* Tells whether it has been declined. */
static bool translate(Lifter *l, const Signature *signature, Translation *translation, Strategy strategy)
{
    memset(l, 0, sizeof *l);
    l->signature = signature;
    l->translation = translation;
    l->origins = RESULT_VARIABLES; /* The first origins are the marks of calls.c. */
    l->strategy = strategy;
    call_begin(&l->lasting);
    call_begin(&l->passing);
    translation->operations = 0;
    translation->uses_floats = false;
    translation->can_fail = false;
    translation->can_be_negative = false;
    translation->needs = (Needs){0};
    memset(translation->reads, 0, sizeof translation->reads);
    translation->refusal[0] = '\0';

    /* The evidence is kept for a refusal too, so that this can be cached. */
    const bool translated = attempt(l);
    if (!translated)
        text_free(&translation->text);
    record_evidence(l, &translation->evidence);
    call_end(&l->lasting);
    call_end(&l->passing);
    return !translated && !l->out_of_memory;
}

/* After a refusal. False if nothing is left to try. */
static bool change_strategy(const Lifter *l, Strategy *strategy)
{
    if (l->blames_address && l->met_data_address && !strategy->has_real_addresses)
        *strategy = (Strategy){.has_real_addresses = true};
    else if (l->met_recursion && !strategy->inlines_recursion)
        strategy->inlines_recursion = true;
    else
        return false;
    return true;
}

bool lift(const Signature *signature, Translation *translation)
{
    *translation = (Translation){.evidence.unloads = objects_unloaded()};
    Lifter *l = malloc(sizeof *l);

    /* The strategies that give faster kernels come first. */
    Strategy strategy = {0};
    while (l && translate(l, signature, translation, strategy))
        if (!change_strategy(l, &strategy))
            break;
    const bool done = l && !l->out_of_memory && !translation->text.failed && !translation->evidence.records.failed;
    if (!done) {
        text_free(&translation->text);
        text_free(&translation->evidence.records);
    }
    free(l);
    return done;
}
