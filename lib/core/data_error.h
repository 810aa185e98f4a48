/* Faults that only the data can show. Loops and kernels note one as a few words and go on, within bounds. */
#ifndef CORE_DATA_ERROR_H
#define CORE_DATA_ERROR_H

#include "lib/core/basics.h"
#include "lib/core/fault.h"

/* X(name, status, message with up to two numbers). Kernels know the same names. */
#define DATA_ERRORS(X) \
    X(DATA_ERROR_INDEX, RJ_ERROR_RANGE, \
      "the index %lld lies outside the %lld elements that it selects from; " \
      "keep indices from 0 to the length less one") \
    X(DATA_ERROR_COUNTER, RJ_ERROR_RANGE, \
      "element %llu of a counter does not fit its type; start it from a wider one") \
    X(DATA_ERROR_START, RJ_ERROR_RANGE, \
      "it does not fit the output's type; pass an output of a type that holds it") \
    X(DATA_ERROR_COUNT, RJ_ERROR_RANGE, \
      "the count or index %lld lies outside 0 to %lld; keep counts from 0 up, in a type that holds them") \
    X(DATA_ERROR_BIN_BOUNDS, RJ_ERROR_RANGE, \
      "it is not above lower, or is too far from it to measure; pass finite bounds that differ, the lesser first") \
    X(DATA_ERROR_EDGE_ORDER, RJ_ERROR_RANGE, \
      "they are out of order, hold a NaN, or are all equal; pass numbers that ascend") \
    X(DATA_ERROR_DIVISION, RJ_ERROR_RANGE, \
      "an integer was divided by zero; leave out or replace the zero divisors") \
    X(DATA_ERROR_FAULTING_DIVISION, RJ_ERROR_RANGE, \
      "the function divided an integer by zero, or the least one by -1; leave out or replace such elements") \
    X(DATA_ERROR_REACH, RJ_ERROR_RANGE, \
      "the function reached outside an element, an array or a table; keep its indices in range, and end its strings") \
    X(DATA_ERROR_ABORT, RJ_ERROR_RANGE, \
      "the function failed an assertion, or called abort; run it with RJ_CPU to see where") \
    X(DATA_ERROR_SEGMENT_RANGE, RJ_ERROR_RANGE, \
      "segment %llu is negative, reversed or past the end; " \
      "keep 0 <= begin <= end <= %llu") \
    X(DATA_ERROR_SEGMENT_ORDER, RJ_ERROR_ARGUMENT, \
      "segment %llu begins before an earlier one ends; " \
      "make them ascend without overlap") \
    X(DATA_ERROR_RANK, RJ_ERROR_RANGE, \
      "a rank is negative or past its segment's last element; count from 0, and leave out empty segments") \
    X(DATA_ERROR_SHORT_OUTPUT, RJ_ERROR_LENGTH, \
      "the result has %llu elements, and there is room for %llu; " \
      "pass a longer output") \
    LENGTH_ERRORS(X)

/* Those of lengths that are known only when the job runs. */
#define LENGTH_ERRORS(X) \
    X(DATA_ERROR_PAST_CAPACITY, RJ_ERROR_RANGE, \
      "the count %lld lies outside 0 to the capacity, %llu; give rj_truncated a longer iterator, or a true count") \
    X(DATA_ERROR_UNEQUAL_LENGTHS, RJ_ERROR_LENGTH, \
      "it turns out to have %llu elements, where %llu are expected; truncate the inputs by one count") \
    X(DATA_ERROR_NO_ROOM, RJ_ERROR_LENGTH, \
      "the result turns out to have %llu elements, and it has %llu; pass a longer output") \
    X(DATA_ERROR_EMPTY, RJ_ERROR_LENGTH, \
      "it turns out to be empty, and one element is needed; keep its count above 0, or give a reduction an init") \
    X(DATA_ERROR_PAST_END, RJ_ERROR_RANGE, \
      "%llu elements are needed, and there turn out to be %llu; keep slices, rows and ranks within the count") \
    X(DATA_ERROR_NOTHING_TO_SELECT, RJ_ERROR_RANGE, "an index selects from an empty sequence; give it elements") \
    X(DATA_ERROR_NARROW_INDICES, RJ_ERROR_RANGE, \
      "there turn out to be %llu elements, and its type can index only %llu; pass a wider type")

#define DATA_ERROR_NAME(name, status, message) name,
typedef enum { NO_DATA_ERROR, DATA_ERRORS(DATA_ERROR_NAME) } DataErrorKind;

/* Kernels write this as four 64-bit words. */
typedef struct {
    uint64_t kind;
    const char *argument; /* A string that lasts as long as the library. */
    uint64_t numbers[2];
} DataError;

/* The first one is kept. */
static inline void data_error_note(DataError *error, DataErrorKind kind, const char *argument, uint64_t a,
                                   uint64_t b)
{
    if (!error->kind)
        *error = (DataError){kind, argument, {a, b}};
}

/* RJ_OK if there is none. */
rj_status data_error_status(const DataError *error);

/* Whether a job that has run, and ended with this status, can have left results for the user. Of all data errors
 * only a short output does: it comes with the count that is needed. Unequal lengths have its status, but write
 * nothing. */
static inline bool leaves_results(rj_status status)
{
    return status == RJ_OK || status == RJ_ERROR_LENGTH;
}

/* Makes it the fault, in words. Returns false. */
bool data_error_report(const DataError *error, Fault *fault);

/* True if there is none. */
static inline bool data_error_check(const DataError *error, Fault *fault)
{
    return !error->kind || data_error_report(error, fault);
}

#endif
