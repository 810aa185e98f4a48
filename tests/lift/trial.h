/* One case's inputs, and what the function itself makes of them. */
#ifndef TESTS_LIFT_TRIAL_H
#define TESTS_LIFT_TRIAL_H

#include "tests/lift/case.h"

enum { ROUNDS = 400 };

/* Column 0 has the results, and column k the k-th arguments. A bound array is the same in every round. */
typedef struct {
    char *columns[9];
    bool faulted[ROUNDS];
} Table;

rj_type column_type(const Case *c, int k);
bool is_bound(const Case *c, int k);
void *cell_at(const Case *c, const Table *table, int k, size_t round);

/* The same inputs at each call, from the case's name: edges and random values. */
void fill_table(const Case *c, Table *table);
void free_table(Table *table);
/* Notes each round in which the function's division faults. */
void run_natively(const Case *c, Table *table);
/* Prints the first round in which they differ. */
bool tables_agree(const Case *c, const Table *got, const Table *want);

static inline uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
    return bits ^ bits >> 32;
}

#endif
