/* Compares each case that is linked with it with its translation, bit for bit.
 *
 *     PROGRAM count            fails unless nearly all are translated
 *     PROGRAM print             writes the translations as one C++ file
 *     PROGRAM host LIBRARY     runs them, once that file is a library
 *     PROGRAM gpu PART PARTS   runs every PARTS-th case through the public interface
 *
 * It fails if an answer is wrong, and ends by saying how many cases were translated. */
#include <dlfcn.h>
#include <ramjet/ramjet.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/core/data_error.h"
#include "lib/lift/lift.h"
#include "tests/lift/pages.h"
#include "tests/lift/trial.h"

enum { SKIPPED = 77 };

static rj_context *rj;
static Case *cases, **last = &cases;

void add_case(Case *c)
{
    *last = c;
    last = &c->next;
}

static Signature signature_of(const Case *c)
{
    Signature signature = {(uintptr_t)c->address, (uintptr_t)c->relay, .arity = (size_t)c->arity};
    for (int k = 0; k <= c->arity; k++) {
        const rj_type type = column_type(c, k);
        const bool pointer = k && c->parameters[k - 1].pointer;
        signature.passings[k] = (Passing){type.kind,
                                          type.size,
                                          type.alignment,
                                          pointer,
                                          .writable = !k || (pointer && !c->parameters[k - 1].read_only),
                                          .array = is_bound(c, k)};
    }
    return signature;
}

static const Lifted *translation_of(const Case *c)
{
    char refusal[REFUSAL_BYTES];
    const Signature signature = signature_of(c);
    const Lifted *lifted = lifted_for(&signature, refusal);
    if (!lifted)
        fprintf(stderr, "declined: %s: %s\n", c->name, refusal);
    return lifted;
}

/* AddressSanitizer puts its own string functions in libc's place, and those are declined. */
static int count_cases(void)
{
    size_t count = 0;
    size_t translated = 0;
    for (const Case *c = cases; c; c = c->next) {
        count++;
        translated += translation_of(c) != NULL;
    }
    printf("%zu of %zu translated\n", translated, count);
    return 100 * translated < 95 * count;
}

static void print_case(const Case *c)
{
    const Lifted *lifted = translation_of(c);
    if (!lifted)
        return;
    printf("namespace case_%s {\n%s}\n", c->name, lifted->text);
    printf("extern \"C\" u32 run_%s(void **at, const PageMirror *mirror, const u64 *displacements) {\n", c->name);
    printf("return case_%s::run(at[0]", c->name);
    for (int k = 1; k <= c->arity; k++)
        printf(", at[%d]", k);
    if (c->traits & BOUND)
        printf(", %u", BOUND_LENGTH * column_type(c, c->arity).size);
    if (lifted->needs.uses_mirror)
        printf(", *mirror");
    for (size_t k = 0; k < lifted->needs.displacement_count; k++)
        printf(", displacements[%zu]", k);
    puts("); }");
}

typedef enum { RIGHT, DECLINED, WRONG } Verdict;

typedef unsigned Translated(void **at, const PageMirror *mirror, const uint64_t *displacements);

static Verdict run_each_round(const Case *c, Translated *run, const PageMirror *mirror, Table *table)
{
    const uint64_t *displacements = translation_of(c)->needs.displacements;
    for (size_t round = 0; round < ROUNDS; round++) {
        void *at[9];
        for (int k = 0; k <= c->arity; k++)
            at[k] = cell_at(c, table, k, round);
        const unsigned error = run(at, mirror, displacements);
        if (error && error != DATA_ERROR_FAULTING_DIVISION) {
            printf("WRONG: %s: data error %u\n", c->name, error);
            return WRONG;
        }
        table->faulted[round] = error;
    }
    return RIGHT;
}

static Verdict run_on_host(const Case *c, void *library, Table *table)
{
    char name[256];
    snprintf(name, sizeof name, "run_%s", c->name);
    Translated *run = (Translated *)dlsym(library, name);
    if (!run)
        return DECLINED;

    /* Start again from the same inputs, until nothing is missed. */
    const PageMirror *mirror = empty_mirror();
    Verdict verdict = run_each_round(c, run, mirror, table);
    while (fetch_missed_blocks()) {
        free_table(table);
        fill_table(c, table);
        verdict = run_each_round(c, run, mirror, table);
    }
    const Misses *misses = &mirror->log->misses;
    if (misses->unreadable || misses->ran_long) {
        printf("WRONG: %s: it reads where it cannot, or does not end\n", c->name);
        return WRONG;
    }
    return misses->site ? DECLINED : verdict;
}

/* Rounds that fault would fail the whole call, so they are left out. */
static rj_status call_on_gpu(const Case *c, rj_functor f, Table *table, const Table *want)
{
    uint32_t rounds[ROUNDS];
    size_t count = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        table->faulted[round] = want->faulted[round];
        if (!table->faulted[round])
            rounds[count++] = round;
    }
    rj_iter columns[9];
    for (int k = 0; k <= c->arity; k++) {
        const rj_type type = column_type(c, k).kind ? column_type(c, k) : rj_type_of(char);
        columns[k] = rj_array_of(type, table->columns[k], is_bound(c, k) ? BOUND_LENGTH : ROUNDS, type.size, false);
        if (is_bound(c, k))
            f = rj_bind(f, columns[k]);
        columns[k] = rj_permuted(columns[k], rj_array(rounds, count));
    }
    const rj_iter in = rj_zip_of(columns + 1, (size_t)c->arity - is_bound(c, c->arity));
    return c->returns.kind ? rj_transform(rj, in, columns[0], f) : rj_for_each(rj, in, f);
}

static Verdict run_on_gpu(const Case *c, Table *table, const Table *want)
{
    rj_definition definition = {sizeof definition,     .arity = c->arity,     .name = c->name,
                                .address = c->address, .returns = c->returns, .relay = c->relay};
    memcpy(definition.parameters, c->parameters, sizeof c->parameters);
    rj_status status = rj_register(&definition);
    if (!status)
        status = call_on_gpu(c, rj_functor_from(&definition), table, want);
    rj_unregister(&definition);
    if (status)
        printf("%s: %s\n", status == RJ_ERROR_UNAVAILABLE ? "declined" : "WRONG", rj_error_message(rj));
    return !status ? RIGHT : status == RJ_ERROR_UNAVAILABLE ? DECLINED : WRONG;
}

static Verdict try_case(const Case *c, void *library)
{
    Table got;
    Table want;
    fill_table(c, &got);
    fill_table(c, &want);
    run_natively(c, &want);
    Verdict verdict = library ? run_on_host(c, library, &got) : run_on_gpu(c, &got, &want);
    if (verdict == RIGHT && !tables_agree(c, &got, &want))
        verdict = WRONG;
    free_table(&got);
    free_table(&want);
    fflush(stdout);
    return verdict;
}

static int try_cases(void *library, size_t part, size_t parts)
{
    size_t counts[3] = {0};
    size_t number = 0;
    for (const Case *c = cases; c; c = c->next)
        if (number++ % parts == part)
            counts[try_case(c, library)]++;
    printf("%zu right, %zu declined, %zu wrong\n", counts[RIGHT], counts[DECLINED], counts[WRONG]);
    return counts[WRONG] || !counts[RIGHT];
}

static bool has_gpu(void)
{
    if (rj_context_create(RJ_CUDA, 0, &rj))
        printf("%s\n0 passed, 0 failed, 1 skipped\n", rj_error_message(NULL));
    return rj != NULL;
}

int main(int count, char **words)
{
    if (decoder_missing()) {
        fprintf(stderr, "%s\n", decoder_missing());
        return 1;
    }
    if (count == 2 && !strcmp(words[1], "count"))
        return count_cases();
    if (count == 4 && !strcmp(words[1], "gpu"))
        return has_gpu() ? try_cases(NULL, strtoul(words[2], NULL, 10), larger(strtoul(words[3], NULL, 10), 1))
                         : SKIPPED;
    if (count == 3 && !strcmp(words[1], "host")) {
        void *library = dlopen(words[2], RTLD_NOW);
        if (library)
            return try_cases(library, 0, 1);
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    if (count != 2 || strcmp(words[1], "print") != 0) {
        fprintf(stderr, "usage: %s count | print | host LIBRARY | gpu PART PARTS\n", words[0]);
        return 2;
    }
    puts("#include \"x86.cuh\"\nvoid standin_atomic(const void *, unsigned) {}");
    for (const Case *c = cases; c; c = c->next)
        print_case(c);
    return 0;
}
