/* How the CPU holds a batch of elements: by reference where it can, so that reading an array copies nothing. */
#ifndef CORE_COLUMN_H
#define CORE_COLUMN_H

#include "lib/core/data_error.h"
#include "lib/core/type.h"

/* Elements `step` bytes apart, each aligned for its type. It is passed and returned in two registers. */
typedef struct Column {
    union {
        const char *at;
        const struct Column *members;
    };
    ptrdiff_t step : 61;
    bool indirect : 1; /* What lies there are the elements' addresses. Only large types and pointees are held so. */
    bool streams : 1;  /* They lie side by side in an array that is too long for the caches. */
    bool is_split : 1; /* It is a zip whose `members` lie apart, and the rest is unused. */
} Column;

/* One thread's memory for a batch. Whoever starts a batch makes room for its Footprint, and resets `free`. */
typedef struct {
    char *free;
    char *const *bases; /* Of the job's buffers. */
    bool in_place;      /* The columns being written may be the memory that they are written to. */
    /* If set, this formula's result may be computed straight into `room`, which nothing else reads. */
    const void *formula;
    char *room;
    DataError error;
} Batch;

/* A batch of n elements needs at most `fixed + n * per_item` bytes. */
typedef struct {
    size_t per_item, fixed;
    size_t widest; /* The bytes of an element in its widest column. */
} Footprint;

/* Adds room for `count` values: for each an array of the type, one of 64-bit words, and a table of columns. */
static inline void footprint_add(Footprint *footprint, const Type *type, size_t count)
{
    footprint->widest = larger(footprint->widest, is_zip(type) ? type->alignment : type->size);
    footprint->per_item += count * (type->size + sizeof(uint64_t));
    footprint->fixed += count * (128 + type->alignment + (type->count + 1) * sizeof(Column));
}

static inline void *batch_take_bytes(Batch *batch, size_t bytes, size_t alignment)
{
    char *at = batch->free + (round_up((uintptr_t)batch->free, alignment) - (uintptr_t)batch->free);
    batch->free = at + bytes;
    return at;
}

static inline void *batch_take(Batch *batch, size_t count, const Type *type)
{
    const size_t cache_line = 64;
    return batch_take_bytes(batch, count * type->size, larger(cache_line, type->alignment));
}

static inline Column *batch_take_columns(Batch *batch, size_t count)
{
    return batch_take_bytes(batch, count * sizeof(Column), _Alignof(Column));
}

static inline Column dense_column(const void *at, const Type *type)
{
    return (Column){.at = at, .step = type->size};
}

/* No array spans more than 2^56 bytes, so any stride fits. */
static inline Column strided_column(const void *at, ptrdiff_t step)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
    return (Column){.at = at, .step = step};
#pragma GCC diagnostic pop
}

static inline Column split_column(const Column *members)
{
    return (Column){.members = members, .is_split = true};
}

/* Whether it is dense and does not stream. One comparison tells, since the flags lie above the step. */
static inline bool column_is_plain(Column column, const Type *type)
{
    uint64_t words[2];
    memcpy(words, &column, sizeof words);
    return words[1] == type->size;
}

static inline bool column_is_dense(Column column, const Type *type, size_t count)
{
    return column_is_plain(column, type) ||
           (!column.is_split && !column.indirect && (column.step == (ptrdiff_t)type->size || count == 1));
}

/* Of a column that is not split. */
static inline const char *column_at(Column column, size_t i)
{
    const char *at = column.at + (ptrdiff_t)i * column.step;
    return column.indirect ? *(const char *const *)(const void *)at : at;
}

static inline Column column_member(Column column, const Type *zip, size_t index)
{
    return column.is_split ? column.members[index] : strided_column(column.at + zip->offsets[index], column.step);
}

/* Without its first `skipped` elements. */
Column column_from(Batch *batch, Column column, const Type *type, size_t skipped);
/* Writes the elements, as C lays them out, `step` bytes apart. `to` need not be aligned. */
void column_store(Column column, const Type *type, size_t count, char *to, ptrdiff_t step);
/* A copy of the elements as a C array. */
char *column_copy(Batch *batch, Column column, const Type *type, size_t count);

/* The same, but where they are if that is one already. */
static inline const char *column_dense(Batch *batch, Column column, const Type *type, size_t count)
{
    return column_is_dense(column, type, count) ? column.at : column_copy(batch, column, type, count);
}

/* `to[i] = from[indices[i]]` and `to[indices[i]] = from[i]`, for elements of `size` bytes at any alignment. */
void gather_elements(char *to, const char *from, ptrdiff_t from_step, const size_t *indices, size_t count,
                     size_t size);
void scatter_elements(char *to, ptrdiff_t to_step, const size_t *indices, Column from, size_t count, size_t size);

#endif
