/* The all-to-all exchange of a sort's elements. */
#ifndef MPI_EXCHANGE_H
#define MPI_EXCHANGE_H

#include "lib/mpi/collective.h"

typedef struct {
    /* Each has `ranks + 1` places: what goes to rank k, or comes from it, lies from place k to below place k + 1.
     */
    const size_t *sent;
    size_t *received;
    bool on_device;

    Block pinned;        /* Its memory is NULL if MPI is given the columns themselves. */
    MPI_Datatype *types; /* For each rank what it is sent, and then for each what it sends. */
    int *counts;         /* Likewise: 1 of that type, or 0. */
    int *zeros;
} Exchange;

/* Tells every rank how much it will receive. `widest` is the size of the widest column's elements. It agrees. */
bool exchange_begin(Collective *call, Exchange *exchange, size_t widest);
/* Moves the columns. It agrees before each one is sent, but a rank may yet fail after the last. */
void exchange_columns(Collective *call, Exchange *exchange, const Shape *from, const Shape *to);
void exchange_end(Collective *call, Exchange *exchange);

#endif
