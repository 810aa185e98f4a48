/* The table of steps, and those of them that ask about the context and its GPU. */
#include "lib/context/reports.h"
#include "lib/core/environment.h"
#include "lib/cuda/runtime/device.h"
#include "lib/cuda/runtime/streams.h"
#include "lib/partial/partial.h"

static rj_status check_context(rj_context *rj)
{
    Fault fault;
    if (!context_is_given(rj, &fault))
        return report_fault(rj, &fault, __func__);
    if (rj->dry_run.active)
        fault_set(&fault, RJ_ERROR_ARGUMENT,
                  "rj: it is in a dry run, and ranks must trade real results; end that first");
    if (rj->recording)
        fault_set(&fault, RJ_ERROR_ARGUMENT,
                  "rj: it is recording a plan, which cannot hold messages; end that first");
    if (rj->stream && rj->backend != RJ_CPU && cuda_is_capturing(rj))
        fault_set(
            &fault, RJ_ERROR_ARGUMENT,
            "stream: it is being captured into a graph, which cannot hold messages; call outside the capture");
    return report_fault(rj, &fault, __func__);
}

/* This starts the driver, but no GPU. */
static int count_gpus(rj_backend backend)
{
    Fault ignored = {RJ_OK, ""};
    int count = 0;
    if (backend == RJ_AUTO)
        backend = backend_variable(&ignored);
    return backend != RJ_CPU && driver_start(&ignored) && !driver.device_count(&count) ? count : 0;
}

static rj_status enter_gpu(rj_context *rj)
{
    Fault fault = {RJ_OK, ""};
    Device device;
    if (device_open(&device, rj->device, &fault))
        device_enter(&device, &fault);
    return report_fault(rj, &fault, __func__);
}

const PartialSteps *rj_partial_steps_(void)
{
    static const PartialSteps steps = {
        .report = report_fault,
        .check_context = check_context,
        .count_gpus = count_gpus,
        .inspect_fold = partial_inspect_fold,
        .inspect_sort = partial_inspect_sort,
        .measure = partial_measure,
        .fold_range = partial_fold_range,
        .write_total = partial_write_total,
        .write_scan = partial_write_scan,
        .write_runs = partial_write_runs,
        .take_block = partial_take_block,
        .give_block = partial_give_block,
        .enter_gpu = enter_gpu,
        .leave_gpu = device_leave,
    };
    return &steps;
}
