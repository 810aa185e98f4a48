#include "lib/job/excerpt.h"

#include "lib/cfront/translate.h"

/* A struct is rebuilt on a GPU thread's stack, unless the compiler can do without it. */
enum { MAX_REBUILT_BYTES = 4096 };

/* ---- What a formula reads ---- */

static bool is_argument(const Term *term)
{
    return term->kind == TERM_ARGUMENT || (term->kind == TERM_COPY && is_argument(term->operands[0]));
}

static bool find_reads(Call *call, const Term *term, ByteSet reads[static MAX_PARAMETERS])
{
    if (term->kind != TERM_CALL)
        return false;
    return term->function->has_gpu_text ? text_reads(term->function, reads)
                                        : call->job->read_code(call, term, reads);
}

/* Only a function can look inside a struct, so any other term is taken to need all of it. */
static ByteSet bytes_read(Call *call, const Formula *formula)
{
    ByteSet set = {0};
    ByteSet reads[MAX_PARAMETERS];
    const Term *known = NULL;
    for (size_t t = 0; t < formula->count; t++) {
        const Term *term = formula->terms[t];
        for (size_t k = 0; k < term->count; k++) {
            if (term->kind == TERM_COPY || !is_argument(term->operands[k]))
                continue;
            if (term != known && !find_reads(call, term, reads))
                return ALL_BYTES;
            known = term;
            for (size_t r = 0; r < reads[k].count; r++)
                byte_set_add(&set, reads[k].runs[r].begin, reads[k].runs[r].end);
        }
    }
    return set;
}

/* ---- The recipes. `type` is the struct, and `value` the ByteSet. ---- */

static Term *take(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    const ByteSet *set = self->value;
    Term *slices[MAX_BYTE_RUNS] = {NULL};
    for (size_t r = 0; r < set->count; r++) {
        const size_t size = set->runs[r].end - set->runs[r].begin;
        const Type *type =
            size <= sizeof(uint64_t) ? unsigned_type(size) : bytes_type(builder->call, size, BYTE_RUN_UNIT);
        slices[r] = term_new(builder, TERM_SLICE, type, arguments->at, 1);
        if (slices[r])
            slices[r]->index = set->runs[r].begin;
    }
    return set->count == 1 ? slices[0] : term_zip(builder, slices, set->count);
}

static Term *rebuild(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    (void)use;
    const ByteSet *set = self->value;
    Term *whole = NULL;
    for (size_t r = 0; r < set->count; r++) {
        Term *slice = set->count == 1 ? arguments->at[0] : term_member(builder, arguments->at[0], r);
        whole = term_new(builder, TERM_PLACE, self->type, (Term *[]){slice, whole}, whole ? 2 : 1);
        if (whole)
            whole->index = set->runs[r].begin;
    }
    return whole;
}

static Functor *recipe_for(Call *call, Recipe *recipe, const Formula *formula, const ByteSet *set)
{
    Functor *functor = functor_recipe(call, recipe, formula->argument, NULL);
    if (functor) {
        functor->type = formula->parameters[0];
        functor->value = call_copy(call, set, sizeof *set);
    }
    return functor;
}

Excerpt excerpt_for(Call *call, const Formula *formula, size_t most_bytes)
{
    const Type *type = formula->parameters[0];
    if (type->kind != RJ_BYTES || type->size > MAX_REBUILT_BYTES)
        return (Excerpt){0};

    /* Cut the runs to the struct. One that ends within a unit begins that much sooner. */
    ByteSet set = bytes_read(call, formula);
    size_t bytes = 0;
    for (size_t r = 0; r < set.count; r++) {
        ByteRun *run = &set.runs[r];
        if (run->begin >= type->size)
            return (Excerpt){0};
        run->end = (uint32_t)smaller(run->end, type->size);
        const size_t size = round_up(run->end - run->begin, BYTE_RUN_UNIT);
        if (size > run->end)
            return (Excerpt){0};
        run->begin = run->end - (uint32_t)size;
        bytes += size;
    }
    if (!bytes || bytes > most_bytes)
        return (Excerpt){0};
    return (Excerpt){recipe_for(call, take, formula, &set), recipe_for(call, rebuild, formula, &set)};
}
