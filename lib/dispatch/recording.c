#include "lib/dispatch/recording.h"

#include <stdlib.h>

#include "lib/cuda/capture.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/functor/function.h"

/* A kernel reads this much pinned memory over the bus sooner than a copy of it would arrive. */
enum { MOST_PINNED_BYTES = 64 << 10 };

typedef struct UsedFunction {
    Registration registration;
    uintptr_t address;
    Hash object; /* For a plain function, the identity of the program or library that holds it. */
    const char *argument;
    struct UsedFunction *next;
} UsedFunction;

RecordedCall *recorded_call_new(void)
{
    RecordedCall *recorded = calloc(1, sizeof *recorded);
    if (recorded)
        claim_empty(&recorded->cached);
    return recorded;
}

void recorded_calls_free(RecordedCall *first)
{
    while (first) {
        RecordedCall *next = first->next;
        arena_end(&first->cached.arena);
        free(first);
        first = next;
    }
}

/* ---- Keeping what a call was given ---- */

typedef struct {
    Visitor visitor;
    Call *call;
    UsedFunction *list;
} FunctionSearch;

static void note_functions(Visitor *visitor, const Formula *formula)
{
    FunctionSearch *search = (FunctionSearch *)visitor;
    for (size_t k = 0; k < formula->count; k++) {
        if (formula->terms[k]->kind != TERM_CALL)
            continue;
        const Function *function = formula->terms[k]->function;
        UsedFunction used = {function->registration, (uintptr_t)function->definition.address,
                             .argument = formula->argument, .next = search->list};
        if (!used.registration.serial)
            used.object = identity_of_object_at(used.address);
        search->list = call_copy(search->call, &used, sizeof used);
    }
}

static UsedFunction *list_functions(Call *call, const Job *job)
{
    FunctionSearch search = {{.formula = note_functions}, call, NULL};
    for (const Step *step = job->steps; step; step = step->next)
        visit_step(&search.visitor, step);
    return search.list;
}

static char **copy_bases(Call *call, const Run *run)
{
    const Buffers *buffers = &run->job->buffers;
    char **bases = NEW(call, char *, buffers->count);
    for (size_t k = 0; bases && k < buffers->argument_count; k++) {
        const Buffer *buffer = &buffers->arguments[k];
        bases[k] = buffer->kind == BUFFER_CONSTANT ? call_copy(call, run->bases[k], buffer->bytes) : run->bases[k];
    }
    return bases;
}

static const char *mirrored_argument(const Run *run)
{
    /* Without its GPU, the call will be refused or sent to the CPU anyway. */
    Fault ignored = {RJ_OK, ""};
    if (!is_for_gpu(run) || !uses_memory(run, IN_HOST_MEMORY) || !gpu_enter_device(run->context, &ignored))
        return NULL;
    const Iter *pageable = first_pageable_array(run);
    gpu_leave(run->context);
    if (pageable)
        return pageable->argument;
    for (const Access *access = run->job->accesses; access; access = access->next)
        if (location_of(run, access->array).memory == IN_HOST_MEMORY &&
            extent_bytes(extent_of(run, access->array)) > MOST_PINNED_BYTES)
            return access->array->argument;
    return NULL;
}

bool keep_run(RecordedCall *recorded, const Run *run)
{
    /* What is kept counts as part of the job. */
    Call *call = run->call;
    CachedJob *cached = &recorded->cached;
    call->arena = &cached->arena;
    recorded->bases = copy_bases(call, run);
    recorded->functions = list_functions(call, run->job);
    cached->end_of_job = cached->arena.top;
    call->arena = &call->own_arena;

    recorded->is_for_gpu = is_for_gpu(run);
    recorded->has_host_arrays = uses_memory(run, IN_HOST_MEMORY);
    recorded->cached.job.suits_graph = !recorded->has_host_arrays;
    const Location *shared = first_known_to_driver(run);
    recorded->ordinal = recorded->is_for_gpu ? run->context->device : shared ? shared->ordinal : -1;
    recorded->mirrored = mirrored_argument(run);
    return !call_failed(call);
}

/* ---- A context's recording ---- */

static bool blame(size_t number, const char *algorithm, const Fault *own, Fault *fault)
{
    if (!number)
        return fault_set(fault, own->status, "%s", own->message);
    return fault_set(fault, own->status, "call %zu, %s: %s", number, algorithm, own->message);
}

bool blame_recorded_call(const RecordedCall *recorded, const Fault *own, Fault *fault)
{
    return blame(recorded->number, recorded->cached.job.summary.algorithm, own, fault);
}

void add_to_recording(rj_context *context, RecordedCall *recorded, const char *algorithm, Fault *fault)
{
    lock_take(&context->lock);
    Recording *recording = context->recording;
    if (!recording) {
        fault_set(fault, RJ_ERROR_ARGUMENT,
                  "rj: another thread ended the plan while this call was recorded; record on a context of its own");
        recorded_calls_free(recorded);
    } else if (!recorded) {
        blame(++recording->count, algorithm, fault, &recording->fault);
    } else {
        recorded->number = ++recording->count;
        *(recording->last ? &recording->last->next : &recording->first) = recorded;
        recording->last = recorded;
    }
    lock_give(&context->lock);
}

/* ---- Before it is made ---- */

bool is_same_call(const RecordedCall *a, const RecordedCall *b)
{
    if (a->cached.record_count != b->cached.record_count ||
        memcmp(a->cached.records, b->cached.records, a->cached.record_count * sizeof(Record)) != 0)
        return false;
    const Buffers *buffers = &a->cached.job.buffers;
    for (size_t k = 0; k < buffers->argument_count; k++) {
        const Buffer *buffer = &buffers->arguments[k];
        if (buffer->kind == BUFFER_CONSTANT ? memcmp(a->bases[k], b->bases[k], buffer->bytes) != 0
                                            : a->bases[k] != b->bases[k])
            return false;
    }
    return true;
}

/* Nothing announces the end of a plain function, so the object at its address is compared. */
static bool function_exists(Call *call, const UsedFunction *used, bool registry_has_changed)
{
    if (!used->registration.serial)
        return hashes_equal(identity_of_object_at(used->address), used->object);
    return !registry_has_changed || is_still_registered(call, used->registration);
}

bool functions_exist(RecordedCall *recorded, Fault *fault)
{
    const size_t version = registry_version;
    Call call;
    call_begin(&call);
    for (const UsedFunction *used = recorded->functions; used && !call_failed(&call); used = used->next)
        if (!function_exists(&call, used, version != recorded->cached.registry_version))
            call_fail(&call, RJ_ERROR_ARGUMENT, used->argument,
                      "its function has been destroyed, or unloaded with its library; destroy the plan first");
    call_end(&call);

    if (call_failed(&call))
        return blame_recorded_call(recorded, &call.fault, fault);
    recorded->cached.registry_version = version;
    return true;
}
