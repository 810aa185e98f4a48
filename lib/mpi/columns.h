/* Elements of any type in the library's own memory: a dense array, or column, for each member of a zip. A Shape
 * whose arrays are set stands for them. */
#ifndef MPI_COLUMNS_H
#define MPI_COLUMNS_H

#include "lib/mpi/collective.h"

#define EACH_COLUMN(column, shape) \
    for (const ShapeNode *column = (shape)->nodes; column < (shape)->nodes + (shape)->count; column++) \
        if (!column->members)

/* The bytes of one element, and of the columns of `length` elements with their padding. */
size_t element_bytes(const Shape *shape);
size_t columns_bytes(const Shape *shape, size_t length);
/* Lays the columns out in so many bytes at `memory`, and gives the end of those. */
char *place_columns(Shape *shape, char *memory, size_t length);

/* Iterators over `length` elements from `first` on. */
rj_iter column_range(const ShapeNode *column, size_t first, size_t length);
rj_iter columns_range(const Shape *shape, size_t first, size_t length);

#endif
