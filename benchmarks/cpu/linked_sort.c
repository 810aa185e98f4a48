/* rj_qsort beside qsort, with comparators that follow pointers or index a global, and on short arrays. */
#include <stdlib.h>
#include <string.h>

#include "benchmarks/cpu/cores.h"
#include "benchmarks/linked_data.h"

enum { LINKED = 8000000, SHORT_TOTAL = 1 << 16 };

static LinkedData data;

static void make_linked(Work *work, LinkedKind kind)
{
    /* rj_qsort uses the default context, which would move to a GPU if it could. */
    setenv("RAMJET_BACKEND", "cpu", true);
    work->rj = rj_default();

    data = linked_data_make(kind, work->n, 0);
    work->keys = memcpy(in_place_array(work, data.count * data.size), data.elements, data.count * data.size);
    work->release = linked_data_free;
}

#define DEFINE_MAKE(name, kind) \
    static void make_##name(Work *work) \
    { \
        make_linked(work, kind); \
    }
DEFINE_MAKE(words, LINKED_WORDS)
DEFINE_MAKE(structs, LINKED_STRUCTS)
DEFINE_MAKE(indices, LINKED_INDICES)

static rj_status sort_linked(Work *work)
{
    rj_qsort(work->keys, data.count, data.size, data.compare);
    return RJ_OK;
}
DEFINE_LIMITED(sort_linked)

static rj_status qsort_linked(Work *work)
{
    qsort(work->keys, data.count, data.size, data.compare);
    return RJ_OK;
}

/* The parameter is the length of each array. */
static rj_status sort_in_pieces(Work *work, __typeof__(qsort) *sort)
{
    for (size_t first = 0; first + work->parameter <= data.count; first += work->parameter)
        sort((char *)work->keys + first * data.size, work->parameter, data.size, data.compare);
    return RJ_OK;
}

static rj_status sort_pieces(Work *work)
{
    return sort_in_pieces(work, rj_qsort);
}

static rj_status qsort_pieces(Work *work)
{
    return sort_in_pieces(work, qsort);
}

// clang-format off
static const Row rows[] = {
    {"rj_qsort, 8 million words, one core", LINKED, ONE_CORE, make_words, limited_sort_linked, {PEER("qsort", qsort_linked, 1.0)}},
    {"rj_qsort, 8 million pointers to structs, one core", LINKED, ONE_CORE, make_structs, limited_sort_linked, {PEER("qsort", qsort_linked, 1.0)}},
    {"rj_qsort, 8 million indices into a global, one core", LINKED, ONE_CORE, make_indices, limited_sort_linked, {PEER("qsort", qsort_linked, 1.0)}},
    {"rj_qsort, 2^16 indices in arrays of 8", SHORT_TOTAL, 8, make_indices, sort_pieces, {PEER("qsort", qsort_pieces, 0.8)}},
    {"rj_qsort, 2^16 indices in arrays of 1,000", SHORT_TOTAL, 1000, make_indices, sort_pieces, {PEER("qsort", qsort_pieces, 0.8)}},
};
// clang-format on
FAMILY(rows);
