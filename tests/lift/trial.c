/* Draws the inputs of one case of the lifter's tests, and runs the function itself on them for the expected
 * results. */
#include "tests/lift/trial.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/basics.h"
#include "tests/lift/linked.h"

/* ---- Inputs ---- */

static uint64_t random_integer(uint64_t *state, size_t bytes)
{
    const uint64_t bits = next_random(state);
    const uint64_t more = next_random(state);
    switch (bits % 6) {
    case 0:
        return more % 3 - 1;
    case 1:
        return more % 70;
    case 2:
        return (UINT64_C(1) << (8 * bytes - 1)) + more % 3 - 1;
    case 3:
        return (UINT64_C(1) << more % (8 * bytes)) + bits / 8 % 3 - 1;
    case 4:
        return (uint64_t)((int64_t)more >> bits / 8 % 64);
    default:
        return more;
    }
}

static uint64_t random_float(uint64_t *state, size_t bytes)
{
    static const double edges[] = {0,         0.5,          1,        1.5,    2.5,    0x1p23,
                                   0x1p31,    0x1p31 - 0.5, 0x1p32,   0x1p52, 0x1p63, 0x1p64,
                                   0x1p-1074, 0x1p-1022,    0x1p-149, 1e-40,  3e38,   1e308};
    const uint64_t bits = next_random(state);
    const uint64_t more = next_random(state);
    const uint64_t sign = (bits >> 63) << (8 * bytes - 1);
    const uint64_t infinity = bytes == 4 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    if (bits % 16 == 0)
        return sign | infinity;
    if (bits % 16 == 1)
        return sign | infinity | (more >> (65 - 8 * bytes));
    if (bits % 16 == 2)
        return more;
    const double x = bits % 16 < 6    ? edges[more % COUNT_OF(edges)]
                     : bits % 16 < 9  ? (double)(more % 40) / 4
                     : bits % 16 < 13 ? (double)(more >> 11) * 0x1p-52
                                      : (double)(more >> 11) * 0x1p-43;
    const float narrow = (float)x;
    uint64_t word = 0;
    memcpy(&word, bytes == 4 ? (const void *)&narrow : &x, bytes);
    return word | sign;
}

static uint64_t random_string(uint64_t *state)
{
    uint64_t word = 0;
    for (uint64_t k = next_random(state) % 8; k--;)
        word = word << 8 | (uint8_t) "aaaAbz1 \xe9"[next_random(state) % 9];
    return word;
}

/* What a struct's members are is not known, so each word is filled as one kind or another. */
static uint64_t random_word(uint64_t *state, unsigned traits, uint64_t kind)
{
    if (traits & TEXT)
        return random_string(state);
    if (traits & SMALL)
        return next_random(state) % 1000 << 32 | next_random(state) % 1000;
    const size_t bytes = (size_t[]){4, 8, 1, 2, 4, 8}[kind % 6];
    uint64_t word = 0;
    for (size_t at = 0; at < 8; at += bytes)
        word |= ((kind % 6 < 2 ? random_float : random_integer)(state, bytes) & UINT64_MAX >> (64 - 8 * bytes))
                << 8 * at;
    return word;
}

static void fill_value(char *at, rj_type type, unsigned traits, uint64_t kind, uint64_t *state)
{
    if (traits & LINKED && type.kind == RJ_BYTES) {
        *(Link *)(void *)at = random_link(state);
        return;
    }
    for (size_t done = 0; done < type.size; done += 8) {
        const uint64_t word = type.kind == RJ_BYTES
                                  ? random_word(state, traits, kind % 8 < 6 ? kind % 8 : next_random(state))
                              : type.kind >= RJ_F32  ? random_float(state, type.size)
                              : type.kind == RJ_BOOL ? next_random(state) % 2
                              : traits & SMALL       ? next_random(state) % 1000
                                                     : random_integer(state, type.size);
        memcpy(at + done, &word, smaller(8, type.size - done));
    }
    if (traits & TEXT && type.kind == RJ_BYTES)
        at[type.size - 1] = '\0';
}

rj_type column_type(const Case *c, int k)
{
    return k ? c->parameters[k - 1].type : c->returns;
}

bool is_bound(const Case *c, int k)
{
    return k == c->arity && c->traits & BOUND;
}

void *cell_at(const Case *c, const Table *table, int k, size_t round)
{
    return table->columns[k] + (is_bound(c, k) ? 0 : round * column_type(c, k).size);
}

void fill_table(const Case *c, Table *table)
{
    const char *seed = getenv("RAMJET_TEST_SEED");
    uint64_t state = seed ? strtoull(seed, NULL, 10) : 0;
    for (const char *at = c->name; *at; at++)
        state = next_random(&state) + (uint8_t)*at;
    *table = (Table){0};
    for (int k = 0; k <= c->arity; k++) {
        const rj_type type = column_type(c, k);
        table->columns[k] = memset(aligned_alloc(64, round_up(ROUNDS * type.size, 64)), 0, ROUNDS * type.size);
        for (size_t round = 0; k && round < ROUNDS; round++) {
            char *at = table->columns[k] + round * type.size;
            fill_value(at, type, c->traits, round, &state);
            /* Ties are what takes a comparator to its later members. */
            if (k == 2 && round % 3 == 0 && !(c->traits & LINKED) && type.size == column_type(c, 1).size &&
                type.kind == column_type(c, 1).kind)
                memcpy(at, cell_at(c, table, 1, round),
                       smaller(type.size, next_random(&state) % (type.size + 8) / 8 * 8));
        }
    }
}

void free_table(Table *table)
{
    for (size_t k = 0; k < COUNT_OF(table->columns); k++)
        free(table->columns[k]);
}

/* ---- The function itself ---- */

static sigjmp_buf after_fault;

static void on_fault(int signal)
{
    siglongjmp(after_fault, signal); // NOLINT(bugprone-signal-handler,cert-sig30-c): the fault is synchronous.
}

static bool faults(const Case *c, void *const *at)
{
    if (sigsetjmp(after_fault, 0))
        return true;
    c->relay(c->address, at);
    return false;
}

void run_natively(const Case *c, Table *table)
{
    sigaction(SIGFPE, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_NODEFER}, NULL);
    for (size_t round = 0; round < ROUNDS; round++) {
        void *at[9];
        for (int k = 0; k <= c->arity; k++)
            at[k] = cell_at(c, table, k, round);
        table->faulted[round] = faults(c, at);
    }
}

/* ---- Comparing ---- */

static bool cells_agree(const Case *c, int k, const void *got, const void *want)
{
    if (k || !(c->traits & SIGN_ONLY))
        return memcmp(got, want, column_type(c, k).size) == 0;
    const int a = *(const int *)got;
    const int b = *(const int *)want;
    return (a > 0) == (b > 0) && (a < 0) == (b < 0);
}

static void print_round(const Case *c, const char *label, const Table *table, size_t round)
{
    printf("    %-5s", label);
    for (int k = 0; k <= c->arity; k++) {
        printf(" |");
        for (size_t at = 0, size = column_type(c, k).size; at < size; at += 8) {
            unsigned long long word = 0;
            memcpy(&word, (char *)cell_at(c, table, k, round) + at, smaller(8, size - at));
            printf(" %llx", word);
        }
    }
    puts(table->faulted[round] ? " (faults)" : "");
}

bool tables_agree(const Case *c, const Table *got, const Table *want)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        bool agree = got->faulted[round] == want->faulted[round];
        for (int k = 0; agree && !want->faulted[round] && k <= c->arity; k++)
            agree = (!k && c->returns.kind == RJ_VOID) ||
                    cells_agree(c, k, cell_at(c, got, k, round), cell_at(c, want, k, round));
        if (agree)
            continue;
        Table given;
        fill_table(c, &given);
        printf("WRONG: %s\n", c->name);
        print_round(c, "given", &given, round);
        print_round(c, "got", got, round);
        print_round(c, "want", want, round);
        free_table(&given);
        return false;
    }
    return true;
}
