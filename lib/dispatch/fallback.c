#include "lib/dispatch/fallback.h"

#include <stdlib.h>

#include "lib/bindings/lengths.h"
#include "lib/bindings/locate.h"
#include "lib/bindings/mirrors.h"
#include "lib/cuda/route.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/transfer.h"
#include "lib/dispatch/parameters.h"
#include "lib/job/primitives.h"

/* A job of its own: rj_transform_where of bytes, which is in the precompiled table. */
static bool copy_changes(const Run *run, Changes changes)
{
    const rj_iter values = rj_array((const uint8_t *)changes.after, changes.bytes);
    const rj_iter mask = rj_array((const uint8_t *)changes.before, changes.bytes);
    const rj_iter out = rj_array((uint8_t *)changes.home, changes.bytes);
    BEGIN_INVOCATION(run->context, __func__, false, INPUT(values), INPUT(mask), OUTPUT(out));
    if (needs_job(call)) {
        Iter *copied = transformed(call, args.values, functor_builtin(call, RJ_IDENTITY), USE_MAP);
        add_masked_copy(call, copied, converted(call, args.mask, number_type(RJ_BOOL)), args.out);
    }

    /* Another thread may have begun a dry run, of which this is no part. */
    const bool is_bound = bind_job(&invocation);
    invocation.report.dry = false;
    if (is_bound && locate_arrays(&invocation.run) &&
        find_plan(&invocation, &cuda_route, false, &call->fault).verdict == PLANNED)
        run_plan(&invocation, &invocation.run);
    run->report->copied_bytes += invocation.report.copied_bytes;
    invocation_end(&invocation);
    return !call_failed(call);
}

/* One block from malloc holds their snapshots, and then the mirrors. */
static char *allocate_mirrors(const Run *run, const Mirrors *mirrors)
{
    size_t bytes = mirrors->host_bytes;
    for (const Mirror *mirror = mirrors->list; mirror; mirror = mirror->next)
        bytes = saturating_add(bytes, whole_blocks(mirror->bytes));
    char *memory = host_allocate(run->context, larger(bytes, 1));
    if (!memory) {
        fault_out_of_memory(&run->call->fault);
        return NULL;
    }

    char *at = memory + mirrors->host_bytes;
    for (Mirror *mirror = mirrors->list; mirror; mirror = mirror->next) {
        mirror->at = at;
        at += whole_blocks(mirror->bytes);
    }
    return memory;
}

static bool plan_mirrors(const Run *run, Mirrors *mirrors)
{
    char *const *counts = NULL;
    if (run->job->counts && gpu_enter(run->context, &run->call->fault)) {
        if (gpu_await_stream(run->context, &run->call->fault))
            counts = fetch_counts(run);
        gpu_leave(run->context);
    }
    return mirrors_plan(run, counts, IN_DEVICE_MEMORY, mirrors);
}

/* Gives the bases for the CPU, or NULL. */
static char **fetch(const Run *run, const Mirrors *mirrors, char *memory)
{
    Gpu *gpu = gpu_enter(run->context, &run->call->fault);
    if (!gpu)
        return NULL;
    char **bases = mirrors_fill(run, mirrors, memory);
    /* Managed arrays are used where they are, so the user's kernels must be done with them too. */
    gpu->busy = true;
    gpu_drain(run->context, &run->call->fault);
    gpu_leave(run->context);
    return call_failed(run->call) ? NULL : bases;
}

/* The CPU has a call of its own, since a short output is a fault whose results still go home. */
static void run_and_send_home(Invocation *invocation, Mirrors *mirrors, char **bases)
{
    const Run *run = &invocation->run;
    Call on_cpu;
    call_begin(&on_cpu);
    Run mirrored = *run;
    mirrored.call = &on_cpu;
    mirrored.bases = bases;
    run_plan(invocation, &mirrored);
    call_end(&on_cpu);

    if (leaves_results(on_cpu.fault.status) && gpu_enter(run->context, &run->call->fault)) {
        mirrors_send_home(run, mirrors);
        gpu_leave(run->context);
    }
    if (call_failed(&on_cpu) && !call_failed(run->call))
        run->call->fault = on_cpu.fault;
}

void run_on_host_mirrors(Invocation *invocation)
{
    const Run *run = &invocation->run;
    if (run->report->dry) {
        run_plan(invocation, run);
        return;
    }

    Mirrors mirrors;
    char *memory = plan_mirrors(run, &mirrors) ? allocate_mirrors(run, &mirrors) : NULL;
    mirrors.copy_changes = copy_changes;
    char **bases = memory ? fetch(run, &mirrors, memory) : NULL;
    if (bases)
        run_and_send_home(invocation, &mirrors, bases);
    free(memory);
}
