/* Where to cut the ranks' sorted parts, so that each rank receives exactly as many elements as it has. */
#ifndef MPI_SPLITTERS_H
#define MPI_SPLITTERS_H

#include "lib/mpi/collective.h"

/* Gives `ranks + 1` places in this rank's sorted keys: rank k is to have the elements from place k to below place
 * k + 1. `starts` is from gather_starts. It agrees. */
size_t *cut_parts(Collective *call, const Shape *keys, const size_t *starts, rj_functor before);

#endif
