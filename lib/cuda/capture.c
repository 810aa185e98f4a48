#include "lib/cuda/capture.h"

#include "lib/cuda/runtime/device.h"
#include "lib/cuda/runtime/graph_memory.h"
#include "lib/cuda/runtime/pointers.h"

const Iter *first_pageable_array(const Run *run)
{
    /* The accesses are listed from the last to the first. */
    const Iter *first = NULL;
    for (const Access *access = run->job->accesses; access; access = access->next) {
        const Location location = location_of(run, access->array);
        if (location.memory != IN_HOST_MEMORY)
            continue;
        if (!location.is_known_to_driver || !is_mapped_as_it_is(extent_of(run, access->array)))
            first = access->array;
    }
    return first;
}

void capture_job(const CudaPlan *plan, const Run *run)
{
    Fault *fault = &run->call->fault;
    if (!can_join_graph(plan, fault))
        return;
    const Iter *pageable = first_pageable_array(run);
    if (pageable) {
        call_fail(run->call, RJ_ERROR_ARGUMENT, pageable->argument,
                  "it is in pageable host memory, and the stream is being captured into a graph, which cannot use "
                  "that; pass memory from rj_alloc or rj_alloc_pinned");
        return;
    }

    device_relax_capture_mode();
    Workspace *workspace = graph_memory_for_capture(run->context, pool_bytes_of(plan), fault);
    if (!workspace)
        return;
    run->report->captured = true;
    Sink sink = {.stream = run->context->stream};
    queue_job_in_place(&(Queue){&sink, workspace, .fault = fault}, plan, run->job, run->bases);
}
