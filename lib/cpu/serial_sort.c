/* A top-down merge sort that adapts to the buffer that it can get. A merge that fits goes through the buffer. Any
 * other is split in two by a binary search and a rotation (Dudzinski and Dydek, 1981), so without memory the sort
 * takes O(n log^2 n) moves. Elements are only ever exchanged, so any comparator leaves a permutation. */
#include "lib/cpu/serial_sort.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/basics.h"

/* An array of up to this size is sorted without a call of malloc. */
enum { STACK_BYTES = 2048 };

typedef struct {
    QsortComparator comparator;
    size_t size;
    char *buffer;
    size_t buffer_bytes;
} Sorter;

static inline bool is_out_of_order(const QsortComparator *comparator, const char *earlier, const char *later)
{
    if (comparator->compare)
        return comparator->compare(earlier, later) > 0;
    return comparator->compare_with_state(earlier, later, comparator->state) > 0;
}

/* ---- Through the buffer ---- */

/* No branch depends on the comparator's answer. It is inlined so that WITH_SIZE's constant reaches the copies. */
__attribute__((always_inline)) static inline void merge_through_buffer(const Sorter *sorter, char *begin,
                                                                       const char *middle, char *end, size_t bytes)
{
    const QsortComparator comparator = sorter->comparator;
    const char *left = begin;
    const char *right = middle;
    char *out = sorter->buffer;
    for (; left < middle && right < end; out += bytes) {
        const size_t overtakes = is_out_of_order(&comparator, left, right);
        memcpy(out, left + ((size_t)(right - left) & (0 - overtakes)), bytes);
        left += bytes & (overtakes - 1);
        right += bytes & (0 - overtakes);
    }

    /* What remains of the right run is in its place already. */
    for (; left < middle; left += bytes, out += bytes)
        memcpy(out, left, bytes);
    memcpy(begin, sorter->buffer, (size_t)(out - sorter->buffer));
}

/* ---- In place ---- */

static void swap_blocks(const Sorter *sorter, char *a, char *b, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += sorter->buffer_bytes) {
        const size_t piece = smaller(sorter->buffer_bytes, bytes - done);
        memcpy(sorter->buffer, a + done, piece);
        memcpy(a + done, b + done, piece);
        memcpy(b + done, sorter->buffer, piece);
    }
}

/* Exchanges the `left` bytes at `begin` with the `right` bytes that follow them. */
static void rotate(const Sorter *sorter, char *begin, size_t left, size_t right)
{
    /* Each swap puts a block of the shorter side's length in its final place. */
    while (smaller(left, right) > sorter->buffer_bytes) {
        if (left <= right) {
            swap_blocks(sorter, begin, begin + left, left);
            begin += left;
            right -= left;
        } else {
            swap_blocks(sorter, begin + left - right, begin + left, right);
            left -= right;
        }
    }

    /* The shorter side now waits in the buffer while the other moves over. */
    if (left <= right) {
        memcpy(sorter->buffer, begin, left);
        memmove(begin, begin + left, right);
        memcpy(begin + right, sorter->buffer, left);
    } else {
        memcpy(sorter->buffer, begin + left, right);
        memmove(begin + right, begin, left);
        memcpy(begin, sorter->buffer, right);
    }
}

/* How many elements of a run go before `pivot`, which is of the other run. */
static size_t rank_in(const Sorter *sorter, const char *run, size_t count, const char *pivot)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t probe = low + (high - low) / 2;
        const char *element = run + probe * sorter->size;
        const bool goes_before = pivot < run ? is_out_of_order(&sorter->comparator, pivot, element)
                                             : !is_out_of_order(&sorter->comparator, element, pivot);
        if (goes_before)
            low = probe + 1;
        else
            high = probe;
    }
    return low;
}

/* ---- The sort ---- */

/* Of the `left` elements at `begin`, and the `right` that follow them. */
static void merge(const Sorter *sorter, char *begin, size_t left, size_t right)
{
    const size_t size = sorter->size;
    char *middle = begin + left * size;
    if (!left || !right)
        return;
    if ((left + right) * size <= sorter->buffer_bytes) {
        WITH_SIZE(size, merge_through_buffer(sorter, begin, middle, middle + right * size, bytes))
        return;
    }
    if (left + right == 2) {
        if (is_out_of_order(&sorter->comparator, begin, middle))
            swap_blocks(sorter, begin, middle, size);
        return;
    }

    /* Cut the longer run in half, and the other where the element at that cut belongs. */
    size_t left_cut = left / 2;
    size_t right_cut = right / 2;
    if (left >= right)
        right_cut = rank_in(sorter, middle, right, begin + left_cut * size);
    else
        left_cut = rank_in(sorter, begin, left, middle + right_cut * size);

    /* Bring the two lower parts together, which leaves two shorter merges. */
    rotate(sorter, begin + left_cut * size, (left - left_cut) * size, right_cut * size);
    merge(sorter, begin, left_cut, right_cut);
    merge(sorter, begin + (left_cut + right_cut) * size, left - left_cut, right - right_cut);
}

static void sort(const Sorter *sorter, char *begin, size_t count)
{
    const size_t left = count / 2;
    if (left > 1)
        sort(sorter, begin, left);
    if (count - left > 1)
        sort(sorter, begin + left * sorter->size, count - left);
    merge(sorter, begin, left, count - left);
}

void serial_sort(void *base, size_t count, size_t size, const QsortComparator *comparator)
{
    char on_stack[STACK_BYTES];
    const size_t bytes = count * size;
    char *on_heap = bytes > sizeof on_stack ? malloc(bytes) : NULL;
    const Sorter sorter = {*comparator, size, on_heap ? on_heap : on_stack, on_heap ? bytes : sizeof on_stack};
    sort(&sorter, base, count);
    free(on_heap);
}
