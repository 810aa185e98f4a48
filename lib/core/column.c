#include "lib/core/column.h"

#include <string.h>

/* Up to this many, a plain loop repeats a value sooner than calls of memcpy do. */
enum { FEW_REPEATS = 32 };

Column column_from(Batch *batch, Column column, const Type *type, size_t skipped)
{
    if (!column.is_split) {
        column.at += (ptrdiff_t)skipped * column.step;
        return column;
    }
    Column *members = batch_take_columns(batch, type->count);
    for (size_t k = 0; k < type->count; k++)
        members[k] = column_from(batch, column.members[k], type->members[k], skipped);
    return split_column(members);
}

/* By doubling, so that the C library's wide stores do the work. */
static void repeat(char *to, const char *value, size_t size, size_t bytes)
{
    memmove(to, value, smaller(size, bytes));
    for (size_t done = size; done < bytes; done *= 2)
        memcpy(to + done, to, smaller(done, bytes - done));
}

__attribute__((always_inline)) static inline void move_strided(char *to, ptrdiff_t to_step, const char *from,
                                                               ptrdiff_t from_step, size_t count, size_t size)
{
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        memmove(to + i * to_step, from + i * from_step, size);
}

/* Not inlined, so that the commonest case saves no registers. */
__attribute__((noinline)) static void store_any(Column column, const Type *type, size_t count, char *to,
                                                ptrdiff_t step)
{
    if (column.is_split) {
        for (size_t k = 0; k < type->count; k++)
            column_store(column.members[k], type->members[k], count, to + type->offsets[k], step);
    } else if (column_is_dense(column, type, count) && step == (ptrdiff_t)type->size) {
        if (to != column.at)
            memmove(to, column.at, count * type->size);
    } else if (!column.indirect && !column.step && step == (ptrdiff_t)type->size && count > FEW_REPEATS) {
        repeat(to, column.at, type->size, count * type->size);
    } else if (column.indirect) {
        for (size_t i = 0; i < count; i++)
            memmove(to + (ptrdiff_t)i * step, column_at(column, i), type->size);
    } else {
        WITH_SIZE(type->size, move_strided(to, step, column.at, column.step, count, bytes))
    }
}

void column_store(Column column, const Type *type, size_t count, char *to, ptrdiff_t step)
{
    if (!column_is_plain(column, type) || step != (ptrdiff_t)type->size)
        store_any(column, type, count, to, step);
    else if (to != column.at)
        memmove(to, column.at, count * type->size);
}

char *column_copy(Batch *batch, Column column, const Type *type, size_t count)
{
    char *copy = batch_take(batch, count, type);
    column_store(column, type, count, copy, type->size);
    return copy;
}

void gather_elements(char *to, const char *from, ptrdiff_t from_step, const size_t *indices, size_t count,
                     size_t size)
{
    WITH_SIZE(size, for (size_t i = 0; i < count; i++)
                        memcpy(to + i * bytes, from + (ptrdiff_t)indices[i] * from_step, bytes))
}

void scatter_elements(char *to, ptrdiff_t to_step, const size_t *indices, Column from, size_t count, size_t size)
{
    WITH_SIZE(size, for (size_t i = 0; i < count; i++)
                        memmove(to + (ptrdiff_t)indices[i] * to_step, column_at(from, i), bytes))
}
