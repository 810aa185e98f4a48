/* What reductions and scans share with their versions by key. */
#ifndef MPI_FOLDS_H
#define MPI_FOLDS_H

#include "lib/mpi/collective.h"

/* On this rank alone. The next agreement compares the types that it finds. */
bool inspect_fold(Collective *call, FoldPart *part);
/* On this rank alone: the partial result of the values from `begin` to below `end`, unless those are none. */
void fold_range(Collective *call, const FoldPart *part, size_t begin, size_t end, void *partial);
/* Gives every rank's partial result of such a range. It agrees. */
char *gather_partials(Collective *call, const FoldPart *part, size_t begin, size_t end);
/* Moves to the front those of the ranks from `first` to below `end` whose parts are not empty. */
Partials select_partials(const FoldPart *part, char *partials, const size_t *starts, size_t first, size_t end);

#endif
