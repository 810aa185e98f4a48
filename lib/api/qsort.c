/* rj_qsort and rj_qsort_r. They cannot fail, so each way of sorting falls back on a humbler one, and keeps every
 * element and the order of equal ones if it fails: the GPU, then the CPU's threads, then the calling thread with
 * whatever memory it can get. */
#include <errno.h>

#include "lib/context/reports.h"
#include "lib/cpu/serial_sort.h"
#include "lib/cpu/thread_start.h"
#include "lib/dispatch/dispatch.h"
#include "lib/job/sort.h"
#include "lib/job/sorted_arrays.h"

enum {
    /* So few elements are sorted in less time than it takes to launch a kernel, or to describe a job. */
    MOST_ALWAYS_SERIAL = 32,
    /* Fewer elements and fewer bytes than these do not repay waking threads. */
    LEAST_PARALLEL = 8192,
    LEAST_PARALLEL_BYTES = 1 << 20,
    /* No instruction needs more. */
    MOST_ALIGNMENT = 64,
};

typedef struct {
    const char *name;
    void *base;
    size_t count, size;
    QsortComparator comparator;
} QsortCall;

/* ---- As a job ---- */

/* The state is a bound constant, so calls that differ only in it share a job. */
static rj_functor functor_of(const QsortComparator *comparator)
{
    if (comparator->compare)
        return rj_functor_of((rj_address)comparator->compare, QSORT_SIGNATURE, "the comparator");
    const uint64_t state = (uintptr_t)comparator->state;
    return rj_bind(rj_functor_of((rj_address)comparator->compare_with_state, QSORT_R_SIGNATURE, "the comparator"),
                   rj_constant(state));
}

/* The elements' type is unknown, so their copies get all the alignment that they have in the array. Not inlined, so
 * that short sorts do not pay for its stack. */
__attribute__((noinline)) static bool sort_as_job(rj_context *rj, const QsortCall *request)
{
    const size_t alignment = power_of_two_in((uintptr_t)request->base | request->size, MOST_ALIGNMENT);
    const rj_type type = {RJ_BYTES, (uint16_t)alignment, (uint32_t)request->size};
    const rj_iter base = rj_array_of(type, request->base, request->count, (ptrdiff_t)request->size, false);
    const rj_functor compare = functor_of(&request->comparator);

    BEGIN_INVOCATION(rj, request->name, false, INPUT(base), FUNCTOR(compare));
    if (needs_job(call)) {
        add_sort(call, (Sort){args.base, .before = qsort_order(call, args.compare)});
        note_qsorted_array(call, args.base);
    }
    return dispatch_or_fall_back(call);
}

/* The job is kept to the threads that are known to be there. */
static bool sort_on_threads(rj_context *rj, const QsortCall *request)
{
    const bool is_long = request->count >= LEAST_PARALLEL || request->count * request->size >= LEAST_PARALLEL_BYTES;
    const size_t outer_limit = limit_threads(is_long ? start_threads(threads_allowed(rj->threads)) : 1);
    const bool is_sorted = sort_as_job(rj, request);
    limit_threads(outer_limit);
    return is_sorted;
}

/* ---- The choice ---- */

/* On one thread a job gains nothing, unless the elements are wide: it then moves each only once. */
static bool is_short(const rj_context *rj, const QsortCall *request)
{
    const bool gains_nothing = request->count < LEAST_PARALLEL && request->size <= MAX_SORTED_BYTES;
    return request->count <= MOST_ALWAYS_SERIAL || (gains_nothing && rj->backend != RJ_CUDA);
}

static void sort_serially(rj_context *rj, const QsortCall *request, const char *why)
{
    static const Fault no_fault;
    serial_sort(request->base, request->count, request->size, &request->comparator);
    const Report report = {{request->name, request->count, 1, {PRIMITIVE_SORT}}, RJ_ROUTE_CPU, .why = why};
    report_call(rj, &report, false, &no_fault);
}

static void sort_somehow(const QsortCall *request)
{
    if (request->count < 2 || !request->size)
        return;
    const int callers_errno = errno;
    rj_context *rj = rj_default();
    if (is_short(rj, request))
        sort_serially(rj, request, "the array is short");
    else if (request->size > MAX_ELEMENT_BYTES)
        sort_serially(rj, request, "its elements are too large for any other method");
    else if (!sort_on_threads(rj, request))
        sort_serially(rj, request,
                      rj->unusable.status ? rj->unusable.message : "no other method has the memory that it needs");
    errno = callers_errno;
}

void rj_qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    sort_somehow(&(QsortCall){__func__, base, count, size, {.compare = compare}});
}

void rj_qsort_r(void *base, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
                void *state)
{
    sort_somehow(&(QsortCall){__func__, base, count, size, {.compare_with_state = compare, .state = state}});
}
