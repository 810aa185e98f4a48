/* What the driver knows of a pointer. */
#include "lib/cuda/cuda.h"
#include "lib/cuda/gpu.h"

typedef struct {
    bool known, on_device, managed;
    int ordinal;
    Extent allocation; /* Empty where the driver cannot tell. */
} Whereabouts;

/* A driver that has not been started has handed out no memory, and its error means just that. */
static Whereabouts whereabouts(uintptr_t address)
{
    int attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0, managed = 0;
    int ordinal = 0;
    CUdeviceptr start = 0;
    size_t bytes = 0;
    void *values[] = {&type, &managed, &ordinal, &start, &bytes};
    if (driver.pointer_attributes(COUNT_OF(attributes), attributes, values, address)) return (Whereabouts){0};
    return (Whereabouts){
        type != 0, type == CU_MEMORYTYPE_DEVICE || managed, managed, ordinal, {start, start + bytes}};
}

bool is_pageable(const void *memory)
{
    return !whereabouts((uintptr_t)memory).known;
}

static bool locate(Job *job, Access *access)
{
    const Iter *array = access->array;
    const Whereabouts found = whereabouts(array->array.offset);
    if (!found.on_device) return true;
    access->memory = found.managed ? IN_MANAGED_MEMORY : IN_DEVICE_MEMORY;
    if (!found.managed && job->context->backend != RJ_CPU && found.ordinal != job->context->device)
        return call_fail(&job->call, RJ_ERROR_ARGUMENT, array->argument,
                         "it is on GPU %d, and the context is for GPU %d; make a context for that one",
                         found.ordinal, job->context->device);
    const Extent extent = extent_of(array), room = found.allocation;
    if (room.begin == room.end || (extent.begin >= room.begin && extent.end <= room.end)) return true;
    return call_fail(&job->call, RJ_ERROR_ARGUMENT, array->argument,
                     "its %zu elements run past the end of a device allocation of %zu bytes; pass the true length",
                     array->length, (size_t)(room.end - room.begin));
}

bool cuda_locate(Job *job)
{
    if (!job->accesses || !driver_is_loaded()) return true;
    for (Access *access = job->accesses; access; access = access->next)
        if (!locate(job, access)) return false;
    return true;
}

bool cuda_free(rj_context *context, void *memory)
{
    const Whereabouts found = driver_is_loaded() ? whereabouts((uintptr_t)memory) : (Whereabouts){0};
    if (!found.on_device) return false;
    Fault ignored = {RJ_OK, ""};
    if (context) cuda_drain(context, &ignored);
    const Device *device = device_open(found.ordinal, &ignored);
    if (device && device_enter(device, &ignored)) driver.free((uintptr_t)memory), device_leave();
    return true;
}
