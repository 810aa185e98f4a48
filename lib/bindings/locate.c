#include "lib/bindings/locate.h"

#include "lib/context/scratch.h"
#include "lib/cuda/runtime/device.h"
#include "lib/cuda/runtime/pointers.h"

/* The iterator over a buffer to blame: one that leaves the allocation, or else any. */
__attribute__((cold)) static const Iter *blamed(const Run *run, const Buffer *buffer, Extent allocation)
{
    const Iter *found = NULL;
    for (const Access *access = run->job->accesses; access; access = access->next)
        if (access->array->array.buffer == buffer &&
            (!found || !lies_within(extent_of(run, access->array), allocation)))
            found = access->array;
    return found;
}

__attribute__((cold)) static bool locate_placeholder(Run *run, const Buffer *buffer, Location *location)
{
    Fault ignored = {RJ_OK, ""};
    if (!run->report->dry)
        return call_fail(run->call, RJ_ERROR_ARGUMENT, blamed(run, buffer, (Extent){0, 0})->argument,
                         "it is a placeholder, which has no memory; pass an array, or call rj_begin_dry_run first");
    if (run->context->backend != RJ_CPU && device_is_usable(run->context->device, &ignored))
        location->memory = IN_DEVICE_MEMORY;
    return true;
}

static bool check_device_array(Run *run, const Buffer *buffer, Extent used, const PointerInfo *info)
{
    const rj_context *context = run->context;
    if (!info->managed && context->backend == RJ_CPU)
        return call_fail(
            run->call, RJ_ERROR_ARGUMENT, blamed(run, buffer, info->allocation)->argument,
            "it is in device memory, and the context is RJ_CPU; use RJ_AUTO or RJ_CUDA, or pass host memory");
    if (!info->managed && info->ordinal != context->device)
        return call_fail(run->call, RJ_ERROR_ARGUMENT, blamed(run, buffer, info->allocation)->argument,
                         "it is on GPU %d, and the context is for GPU %d; make a context for that one",
                         info->ordinal, context->device);
    if (lies_within(used, info->allocation))
        return true;
    const Iter *array = blamed(run, buffer, info->allocation);
    return call_fail(run->call, RJ_ERROR_ARGUMENT, array->argument,
                     "its %zu elements run past the end of a device allocation of %zu bytes; pass the true length",
                     array->length, extent_bytes(info->allocation));
}

/* The driver's last answer. A call in place names one array twice. */
typedef struct {
    uintptr_t address;
    PointerInfo info;
} Question;

static bool locate_by_driver(Run *run, const Buffer *buffer, Question *last, Location *location)
{
    /* The user's own pointer is the likeliest to be right, so the used byte nearest to it is asked about. */
    const char *base = run->bases[buffer->index];
    const Extent used = extent_at(base, buffer->used);
    const uintptr_t address = smaller(larger((uintptr_t)base, used.begin), used.end - 1);
    if (address != last->address) {
        last->address = address;
        last->info = pointer_info(address);
    }
    const PointerInfo *info = &last->info;
    if (info->lost && is_out_of_reach(address))
        return driver_check(info->lost, "locating an array", &run->call->fault);

    *location = (Location){IN_HOST_MEMORY, info->known, info->ordinal};
    if (!info->on_device)
        return true;
    location->memory = info->managed ? IN_MANAGED_MEMORY : IN_DEVICE_MEMORY;
    return check_device_array(run, buffer, used, info);
}

/* Not inlined, so that a process without a driver saves no registers. */
__attribute__((noinline)) static bool locate_each(Run *run)
{
    const Buffers *buffers = &run->job->buffers;
    Question last = {0};
    run->memories = 0;
    for (size_t k = 0; k < buffers->argument_count; k++) {
        const Buffer *buffer = &buffers->arguments[k];
        Location *location = &run->locations[k];
        if (range_is_empty(buffer->used))
            continue;
        if (is_placeholder((uintptr_t)run->bases[k])) {
            if (!locate_placeholder(run, buffer, location))
                return false;
        } else if (run->has_driver && !locate_by_driver(run, buffer, &last, location)) {
            return false;
        }
        run->memories |= 1U << location->memory;
    }
    return true;
}

bool locate_arrays(Run *run)
{
    const bool has_driver = driver_is_loaded();
    const size_t count = run->job->buffers.argument_count;
    Location *locations = call_take(run->call, count * sizeof(Location));
    if (!locations)
        return false;

    /* An array is in pageable memory, unless the driver or its address says otherwise. */
    uintptr_t highest = 0;
    for (size_t k = 0; k < count; k++) {
        locations[k] = (Location){IN_HOST_MEMORY, false, 0};
        highest = larger(highest, (uintptr_t)run->bases[k]);
    }
    run->has_driver = has_driver;
    run->locations = locations;
    run->memories = run->job->accesses ? 1U << IN_HOST_MEMORY : 0;
    return (!has_driver && !is_placeholder(highest)) || locate_each(run);
}
