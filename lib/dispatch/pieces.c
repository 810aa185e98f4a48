/* An external merge sort, in which the GPU's memory is the small one. Each element crosses the bus twice each way.
 *
 *     first pass     each piece of the input is sorted, and becomes a run in the context's staging memory
 *     cuts.c         finds the slice of each run that belongs to each piece of the output
 *     second pass    those slices are laid end to end and sorted, which merges them stably
 *
 * Copies take far longer than sorts, so a true merge would gain nothing, and both passes can be the same job. The
 * device holds two pieces, in slots. While one is sorted, the other is swapped for the next.
 *
 * Only the second pass writes to the user's arrays, and the runs have every element until it has ended. */
#include "lib/dispatch/pieces.h"

#include "lib/bindings/locate.h"
#include "lib/context/reports.h"
#include "lib/cuda/route.h"
#include "lib/cuda/runtime/gpu.h"
#include "lib/cuda/runtime/scratch.h"
#include "lib/dispatch/cuts.h"
#include "lib/dispatch/offload.h"
#include "lib/dispatch/parameters.h"
#include "lib/job/sort.h"
#include "lib/job/sorted_arrays.h"

enum {
    /* With fewer, few of the copies would have one in the other direction beside them. */
    FEWEST_PIECES = 4,
    /* A piece is at least this many times as long as a sample, so that its memory holds the sort of one. */
    SAMPLES_IN_PIECE = 4,
    SLOTS = 2,
};

typedef struct {
    const Run *run;
    const SortedArrays *sorted;
    rj_functor before;
    bool checks_functions;
    /* For each of the sorted arrays: its two ends, and its runs. An end that it lacks has no address. */
    HostArray *ins, *outs, *runs;

    /* Those of one attempt. */
    Call *call;
    Pieces pieces;
    size_t job_bytes; /* The scratch of a piece's sort. */
} LargeSort;

/* ---- Arrays that lie one after another in a block ---- */

/* The bytes that `length` elements of each of the first `count` arrays take. That is where the next one begins. */
static size_t block_bytes(const SortedArrays *sorted, size_t count, size_t length)
{
    size_t bytes = 0;
    for (size_t k = 0; k < count; k++)
        bytes += whole_blocks(length * sorted->arrays[k].type->size);
    return bytes;
}

static size_t slot_bytes(const LargeSort *sort)
{
    return block_bytes(sort->sorted, sort->sorted->count, sort->pieces.piece_length);
}

/* An iterator over the first `length` elements of the arrays from `*next` on, which have room for `room`. */
static rj_iter iterator_over(const Type *type, char **next, size_t room, size_t length, Call *call)
{
    if (!is_zip(type)) {
        const rj_type element = {(uint16_t)type->kind, (uint16_t)type->alignment, type->size};
        const char *first = *next;
        *next = (char *)((uintptr_t)first + whole_blocks(room * type->size));
        return rj_array_of(element, first, length, type->size, false);
    }
    rj_iter *members = NEW(call, rj_iter, type->count);
    for (size_t k = 0; members && k < type->count; k++)
        members[k] = iterator_over(type->members[k], next, room, length, call);
    return rj_zip_of(members, type->count);
}

/* ---- The jobs ---- */

/* An ordinary sort on the GPU, with values if `has_values`. One of device arrays may only be queued. With
 * `scratch_bytes`, it is just planned, and that is raised to what it would need. */
static bool sort_on_gpu(const LargeSort *sort, rj_iter keys, rj_iter values, bool has_values, size_t *scratch_bytes)
{
    if (call_failed(sort->call))
        return false;
    const rj_functor before = sort->before;
    const size_t with_values = has_values;
    const size_t as_qsort = sort->sorted->is_qsort;
    BEGIN_INVOCATION(sort->run->context, __func__, false, INPUT(keys), INPUT(values), NUMBER(with_values),
                     NUMBER(as_qsort), FUNCTOR(before));
    if (needs_job(call)) {
        Functor *order = args.as_qsort ? qsort_order(call, args.before) : args.before;
        add_sort(call, (Sort){args.keys, order, .values = args.with_values ? args.values : NULL});
    }

    /* The context's own settings are the user's, for the whole sort. */
    const bool is_bound = bind_job(&invocation);
    invocation.report.dry = scratch_bytes;
    invocation.run.is_async = true;
    invocation.run.most_mirrored_bytes = divide_up(sort->run->most_mirrored_bytes, sort->pieces.count);
    const Plan *plan = NULL;
    if (is_bound && locate_arrays(&invocation.run))
        plan = find_plan(&invocation, &cuda_route, sort->checks_functions, &call->fault).plan;
    if (!call_failed(call) && scratch_bytes)
        *scratch_bytes = larger(*scratch_bytes, cuda_scratch_bytes(plan, &invocation.run));
    else if (!call_failed(call))
        run_plan(&invocation, &invocation.run);

    add_report(sort->run->report, &invocation.report);
    if (call_failed(call))
        sort->call->fault = call->fault;
    invocation_end(&invocation);
    return !call_failed(sort->call);
}

static bool sort_piece(const LargeSort *sort, char *slot, size_t number, size_t *scratch_bytes)
{
    const SortedArrays *sorted = sort->sorted;
    const size_t room = sort->pieces.piece_length;
    const size_t length = piece_at(sort->pieces, number).count;
    const rj_iter keys = iterator_over(sorted->keys, &slot, room, length, sort->call);
    const rj_iter values = sorted->values ? iterator_over(sorted->values, &slot, room, length, sort->call) : keys;
    return sort_on_gpu(sort, keys, values, sorted->values, scratch_bytes);
}

/* Loads the kernels for both lengths of piece, and finds their scratch. */
static bool plan_pieces(LargeSort *sort)
{
    char *slot = rj_placeholder(slot_bytes(sort), 1);
    sort->job_bytes = 0;
    return sort_piece(sort, slot, 0, &sort->job_bytes) &&
           sort_piece(sort, slot, sort->pieces.count - 1, &sort->job_bytes);
}

typedef struct {
    const LargeSort *sort;
    char *keys; /* Host memory for the longest sample. */
} Sampler;

static bool sort_sample(void *state, Sample sample, uint32_t *runs)
{
    const Sampler *sampler = state;
    const LargeSort *sort = sampler->sort;
    for (size_t k = 0; k < sort->sorted->key_count; k++) {
        const Type *type = sort->sorted->arrays[k].type;
        HostArray to = {sampler->keys + block_bytes(sort->sorted, k, sample.count), .stride = type->size};
        for (const Slice *slice = sample.slices; slice < sample.slices + sort->pieces.count; slice++) {
            HostArray from = host_array_from(sort->runs[k], slice->first);
            from.stride *= (ptrdiff_t)sample.step;
            copy_host_array(sort->run->context, to, from, type, slice->count);
            to = host_array_from(to, slice->count);
        }
    }

    char *next = sampler->keys;
    const rj_iter keys = iterator_over(sort->sorted->keys, &next, sample.count, sample.count, sort->call);
    return sort_on_gpu(sort, keys, rj_array(runs, sample.count), true, NULL);
}

static const Slice *find_slices(const LargeSort *sort)
{
    const size_t bytes = block_bytes(sort->sorted, sort->sorted->key_count, longest_sample(sort->pieces));
    char *memory = call_take(sort->call, bytes + BLOCK_ALIGNMENT);
    Sampler sampler = {sort, (char *)round_up((uintptr_t)memory, BLOCK_ALIGNMENT)};
    return cut_runs(sort->call, sort->pieces, sort_sample, &sampler);
}

/* ---- A pass ---- */

typedef struct {
    const HostArray *from, *to;
    const Slice *slices; /* From cut_runs. Without them, each piece comes from where it goes to. */
} Pass;

/* In round r, piece r is uploaded in place of piece r - SLOTS. Either may not exist. */
static void swap_pieces(const LargeSort *sort, const Pass *pass, const Exchange *exchange, char *slot, size_t round)
{
    const Pieces pieces = sort->pieces;
    const Slice in = round < pieces.count ? piece_at(pieces, round) : (Slice){0};
    const Slice out = round >= SLOTS ? piece_at(pieces, round - SLOTS) : (Slice){0};
    for (size_t k = 0; k < sort->sorted->count; k++) {
        Swap swap = {.device = slot + block_bytes(sort->sorted, k, pieces.piece_length),
                     .type = sort->sorted->arrays[k].type,
                     .from = pass->from[k],
                     .slices = pass->slices && in.count ? pass->slices + round * pieces.count : &in,
                     .in_count = in.count};
        if (pass->to[k].at) {
            swap.to = host_array_from(pass->to[k], out.first);
            swap.out_count = out.count;
        }
        exchange_swap(exchange, &swap);
        sort->run->report->copied_bytes += (swap.in_count + swap.out_count) * swap.type->size;
    }
}

/* It waits after a fault too, so that no work is left on the slots. */
static bool await_sort(const LargeSort *sort)
{
    Fault *fault = &sort->call->fault;
    DataError error = {0};
    if (gpu_synchronize(sort->run->context, &error, fault))
        data_error_check(&error, fault);
    return !fault->status;
}

static void run_rounds(const LargeSort *sort, const Pass *pass, char *slots)
{
    Exchange exchange;
    exchange_begin(&exchange, sort->run->context, &sort->call->fault);

    /* The first wait is for the slots, which a user's allocator gives in the stream's order. */
    for (size_t round = 0; await_sort(sort) && round < sort->pieces.count + SLOTS; round++) {
        if (round >= 1 && round <= sort->pieces.count)
            sort_piece(sort, slots + (round - 1) % SLOTS * slot_bytes(sort), round - 1, NULL);
        swap_pieces(sort, pass, &exchange, slots + round % SLOTS * slot_bytes(sort), round);
    }
    exchange_end(&exchange);
}

/* The slots are a part of the pool, since a user's allocator is asked for only one block. NULL with a fault. */
static char *take_slots(const LargeSort *sort)
{
    return gpu_withhold(sort->run->context, SLOTS * slot_bytes(sort), sort->job_bytes, &sort->call->fault);
}

/* ---- The sort ---- */

/* The runs' own memory is the input for an argsort's indices. */
static void write_indices(const LargeSort *sort, size_t array)
{
    const size_t size = sort->sorted->arrays[array].type->size;
    char *to = sort->runs[array].at;
#pragma omp parallel for num_threads((int)threads_allowed(sort->run->context->threads))
    for (size_t i = 0; i < sort->sorted->length; i++) {
        const __uint128_t widest = i;
        WITH_SIZE(size, memcpy(to + i * bytes, &widest, smaller(bytes, sizeof widest)))
    }
}

static bool sort_runs(const LargeSort *sort)
{
    char *slots = take_slots(sort);
    if (!slots)
        return false;
    for (size_t k = 0; k < sort->sorted->count; k++)
        if (!sort->sorted->arrays[k].in)
            write_indices(sort, k);
    run_rounds(sort, &(Pass){sort->ins, sort->runs, NULL}, slots);
    gpu_end_withholding(sort->run->context);
    return !call_failed(sort->call);
}

static void merge_runs(const LargeSort *sort, const Slice *slices)
{
    char *slots = take_slots(sort);
    if (!slots)
        return;
    run_rounds(sort, &(Pass){sort->runs, sort->outs, slices}, slots);
    gpu_end_withholding(sort->run->context);

    /* A failure has overwritten some elements, so the output gets the runs. That needs no GPU, and cannot fail. */
    const SortedArrays *sorted = sort->sorted;
    for (size_t k = 0; k < sorted->count && call_failed(sort->call); k++)
        if (sorted->arrays[k].out)
            copy_host_array(sort->run->context, sort->outs[k], sort->runs[k], sorted->arrays[k].type,
                            sorted->length);
}

/* Its outcome replaces the run's fault. */
static void attempt(LargeSort sort, Pieces pieces)
{
    Call call;
    call_begin(&call);
    sort.call = &call;
    sort.pieces = pieces;

    /* The pool is given back, since a larger one than these pieces need may be why their job has no room. */
    const bool has_runs =
        gpu_release_pool(sort.run->context, &call.fault) && plan_pieces(&sort) && sort_runs(&sort);
    const Slice *slices = has_runs ? find_slices(&sort) : NULL;
    if (slices)
        merge_runs(&sort, slices);
    sort.run->call->fault = call.fault;
    sort.run->report->pieces = pieces.count;
    call_end(&call);
}

/* Only a run that nobody has asked the GPU for has a limit. */
static bool is_offloaded(const Run *run)
{
    return run->most_mirrored_bytes > 0;
}

static bool are_long_enough(const LargeSort *sort, Pieces pieces)
{
    return pieces.piece_length / SAMPLES_IN_PIECE >= longest_sample(pieces) &&
           (!is_offloaded(sort->run) || repays_offloading(sort->run->job, pieces.piece_length));
}

/* An allocator tells what it has only by refusing. So the pieces shrink by a third until there is memory for them,
 * and for whatever else their job turns out to need. */
static void attempt_each_length(const LargeSort *sort)
{
    const size_t length = sort->sorted->length;
    for (size_t count = FEWEST_PIECES; are_long_enough(sort, pieces_of(length, count)); count += count / 2) {
        attempt(*sort, pieces_of(length, count));
        if (sort->run->call->fault.status != RJ_ERROR_MEMORY)
            return;
    }
}

/* ---- Its arrays ---- */

/* Whether a buffer that the job uses, such as a bound array's, overlaps an output. It would change midway. */
static bool overlaps_output(const Run *run, const Buffer *buffer)
{
    const SortedArrays *sorted = run->job->sorted_arrays;
    const Extent used = extent_at(run->bases[buffer->index], buffer->used);
    bool overlaps = false;
    for (const SortedArray *array = sorted->arrays; array < sorted->arrays + sorted->count; array++) {
        if (array->out && array->out->array.buffer == buffer)
            return false;
        overlaps |= array->out && extents_overlap(used, extent_of(run, array->out));
    }
    return overlaps && !range_is_empty(buffer->used);
}

static bool is_on_host(const Run *run, const Iter *array)
{
    return !array || location_of(run, array).memory == IN_HOST_MEMORY;
}

static bool can_be_divided(const LargeSort *sort)
{
    const Run *run = sort->run;
    const SortedArrays *sorted = sort->sorted;
    if (sorted->length < FEWEST_PIECES || !are_long_enough(sort, pieces_of(sorted->length, FEWEST_PIECES)))
        return false;
    for (size_t k = 0; k < sorted->count; k++)
        if (!is_on_host(run, sorted->arrays[k].in) || !is_on_host(run, sorted->arrays[k].out))
            return false;
    for (size_t k = 0; k < run->job->buffers.argument_count; k++)
        if (overlaps_output(run, &run->job->buffers.arguments[k]))
            return false;
    return true;
}

static HostArray bound(const LargeSort *sort, const Iter *array)
{
    char *first = array_address(array, sort->run->bases);
    return host_array_at(first, array->array.stride, array->type, sort->sorted->length);
}

static void bind_arrays(LargeSort *sort, char *staging)
{
    const SortedArrays *sorted = sort->sorted;
    for (size_t k = 0; k < sorted->count; k++) {
        const SortedArray *array = &sorted->arrays[k];
        sort->runs[k] = (HostArray){staging + block_bytes(sorted, k, sorted->length), .stride = array->type->size};
        sort->ins[k] = array->in ? bound(sort, array->in) : sort->runs[k];
        if (array->out)
            sort->outs[k] = bound(sort, array->out);
    }
}

static void sort_entered(LargeSort *sort, const CachedJob *cached)
{
    rj_context *context = sort->run->context;
    Call *call = sort->run->call;
    const SortedArrays *sorted = sort->sorted;
    call->fault.status = RJ_OK;

    /* Earlier work on the stream may be writing the arrays, and has data errors of its own. */
    context->gpu->busy = true;
    gpu_drain(context, &call->fault);

    /* The host's memory. */
    const rj_functor *before = last_functor_of(call, cached->records, cached->record_count, sort->run->bases);
    sort->ins = NEW(call, HostArray, sorted->count);
    sort->outs = NEW(call, HostArray, sorted->count);
    sort->runs = NEW(call, HostArray, sorted->count);
    if (call_failed(call))
        return;
    const Staging staging =
        gpu_take_staging(context, block_bytes(sorted, sorted->count, sorted->length), &call->fault);
    if (!staging.at)
        return;

    sort->before = *before;
    bind_arrays(sort, staging.at);
    attempt_each_length(sort);
    gpu_return_staging(context, staging);

    /* The CPU may take over, and would need as much memory of its own. */
    if (call_failed(call))
        gpu_free_staging(context->gpu);
}

void sort_in_pieces(const CachedJob *cached, const Run *run, bool checks_functions)
{
    LargeSort sort = {run, run->job->sorted_arrays, .checks_functions = checks_functions};
    Fault ignored;
    ignored.status = RJ_OK;
    if (run->report->dry || !can_be_divided(&sort) || !gpu_enter(run->context, &ignored))
        return;
    sort_entered(&sort, cached);
    gpu_leave(run->context);
}
