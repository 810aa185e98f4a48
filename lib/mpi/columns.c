#include "lib/mpi/columns.h"

enum { MOST_MEMBERS = 16 };

size_t element_bytes(const Shape *shape)
{
    size_t bytes = 0;
    EACH_COLUMN(column, shape)
        bytes += column->type.size;
    return bytes;
}

static size_t column_bytes(const ShapeNode *column, size_t length)
{
    return round_up(smaller(saturating_multiply(length, column->type.size), PTRDIFF_MAX), COLUMN_ALIGNMENT);
}

size_t columns_bytes(const Shape *shape, size_t length)
{
    size_t bytes = 0;
    EACH_COLUMN(column, shape)
        bytes = saturating_add(bytes, column_bytes(column, length));
    return bytes;
}

char *place_columns(Shape *shape, char *memory, size_t length)
{
    for (ShapeNode *node = shape->nodes; node < shape->nodes + shape->count; node++) {
        if (node->members)
            continue;
        node->array = memory;
        memory += column_bytes(node, length);
    }
    return memory;
}

rj_iter column_range(const ShapeNode *column, size_t first, size_t length)
{
    return rj_array_of(column->type, column->array + first * column->type.size, length, column->type.size, false);
}

/* Of the subtree at `*next`, which it passes. */
static rj_iter subtree_range(const ShapeNode **next, size_t first, size_t length)
{
    const ShapeNode *node = (*next)++;
    if (!node->members)
        return column_range(node, first, length);
    rj_iter members[MOST_MEMBERS];
    for (size_t k = 0; k < node->members; k++)
        members[k] = subtree_range(next, first, length);
    return rj_zip_of(members, node->members);
}

rj_iter columns_range(const Shape *shape, size_t first, size_t length)
{
    const ShapeNode *root = shape->nodes;
    return subtree_range(&root, first, length);
}
