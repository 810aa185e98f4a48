/* Samples a token from each row of a batch of half-precision logits, as a language model's server does: top-k, a
 * softmax, then top-p (nucleus sampling; Holtzman and others, 2020). The calls are one plan, which each step of
 * decoding runs again.
 *
 *     sample_tokens [VOCABULARY] */
#include <math.h>

#include "example.h"

enum { BATCH = 16, STEPS = 4 };
RJ_DECLARE(enum {TOP_K = 40};);
static const float TOP_P = 0.9F;
static const float TEMPERATURE = 0.8F;

/* In place of a model, each step has logits of its own. They are coarse, so some of them tie, and a half
 * holds each exactly. */
static float logit_at(size_t i, unsigned step)
{
    unsigned bits = ((unsigned)i + step * 40503U) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    const unsigned steps = (bits >> 24) * (bits >> 16 & 255) / 32;
    return (float)steps / 32;
}

/* The softmax's numerator of the candidate at `place`. Each row's first candidate is its greatest. */
RJ_FUNCTION(float, weight_of, (size_t place, const float *logits, float temperature),
            { return expf((logits[place] - logits[place - place % TOP_K]) / temperature); });

/* The first of a row's running sums that reaches `mass`, which the last one does. */
RJ_FUNCTION(int, first_to_reach, (const float *sums, float mass), {
    int k = 0;
    while (k < TOP_K - 1 && sums[k] < mass)
        k++;
    return k;
});

/* The nucleus is the fewest candidates that have `top_p` of the weight. A draw from 0 to 1 picks one of them. */
RJ_FUNCTION(int, pick_token, (size_t row, float draw, const float *all_sums, const int *tokens, float top_p), {
    const float *sums = all_sums + row * TOP_K;
    const float nucleus = sums[first_to_reach(sums, top_p * sums[TOP_K - 1])];
    return tokens[row * TOP_K + (size_t)first_to_reach(sums, draw * nucleus)];
});

/* These arrays are on the device, if there is one. */
typedef struct {
    size_t vocabulary;
    rj_float16 *logits; /* `_Float16` serves too, where the compiler has it. */
    float *draws;
    float *top_logits, *sums; /* Of each row's candidates. */
    int *top_tokens, *tokens;
} Sampler;

static rj_plan *record_step(rj_context *rj, const Sampler *sampler)
{
    const size_t n = BATCH * sampler->vocabulary;
    const size_t candidates = (size_t)BATCH * TOP_K;
    const rj_iter top_logits = rj_array(sampler->top_logits, candidates);
    const rj_iter top_tokens = rj_array(sampler->top_tokens, candidates);
    const rj_iter sums = rj_array(sampler->sums, candidates);
    const rj_iter columns = rj_transformed(rj_indices(n), rj_bind(rj_modulus, rj_constant(sampler->vocabulary)));
    check(rj, rj_begin_plan(rj));

    /* Top-k: each row's greatest logits in order, with their tokens. Of equal ones, the lower token goes first.
     * They become floats as they are stored. */
    check(rj, rj_segmented_top_k(rj, rj_rows(BATCH, sampler->vocabulary),
                                 rj_zip(rj_array(sampler->logits, n), rj_converted(columns, RJ_I32)),
                                 rj_zip(top_logits, top_tokens), TOP_K, rj_by(rj_member(0), rj_greater)));

    /* The softmax, as running sums of weights. Nothing needs them divided by their total. */
    const rj_functor weight = rj_bind(rj_fn(weight_of), top_logits, rj_constant(TEMPERATURE));
    check(rj, rj_segmented_inclusive_scan(rj, rj_rows(BATCH, TOP_K), rj_transformed(rj_indices(candidates), weight),
                                          sums, rj_plus));

    /* Top-p, and the draw. */
    check(rj, rj_transform(rj, rj_zip(rj_indices(BATCH), rj_array(sampler->draws, BATCH)),
                           rj_array(sampler->tokens, BATCH),
                           rj_bind(rj_fn(pick_token), sums, top_tokens, rj_constant(TOP_P))));

    rj_plan *plan = NULL;
    check(rj, rj_end_plan(rj, &plan));
    return plan;
}

static int sample_serially(const float *logits, int vocabulary, float draw)
{
    /* Top-k, by insertion. The place after the last takes what drops out. */
    int top[TOP_K + 1] = {0};
    for (int token = 1; token < vocabulary; token++) {
        int k = token < TOP_K ? token : TOP_K;
        for (; k > 0 && logits[token] > logits[top[k - 1]]; k--)
            top[k] = top[k - 1];
        top[k] = token;
    }

    float sums[TOP_K];
    float total = 0;
    for (int k = 0; k < TOP_K; k++) {
        total += expf((logits[top[k]] - logits[top[0]]) / TEMPERATURE);
        sums[k] = total;
    }
    const float nucleus = sums[first_to_reach(sums, TOP_P * total)];
    return top[first_to_reach(sums, draw * nucleus)];
}

/* Runs one step on fresh logits and draws. `logits` is room on the host. Gives whether the serial loop agrees. */
static bool decode(rj_context *rj, const Sampler *sampler, rj_plan *plan, unsigned step, float *logits)
{
    const size_t n = BATCH * sampler->vocabulary;
    float draws[BATCH];
    for (size_t i = 0; i < n; i++)
        logits[i] = logit_at(i, step);
    check(rj, rj_copy(rj, rj_random_uniform(step), rj_array(draws, BATCH)));
    check(rj, rj_copy(rj, rj_array(draws, BATCH), rj_array(sampler->draws, BATCH)));
    check(rj, rj_copy(rj, rj_array(logits, n), rj_array(sampler->logits, n)));

    int tokens[BATCH];
    check(rj, rj_plan_run(plan));
    check(rj, rj_copy(rj, rj_array(sampler->tokens, BATCH), rj_array(tokens, BATCH)));
    print_ints("tokens", tokens, BATCH);

    bool agree = true;
    for (size_t row = 0; row < BATCH; row++)
        agree &= tokens[row] ==
                 sample_serially(logits + row * sampler->vocabulary, (int)sampler->vocabulary, draws[row]);
    return agree;
}

int main(int argc, char **argv)
{
    const long vocabulary = argc > 1 ? strtol(argv[1], NULL, 10) : 50000;
    if (vocabulary < TOP_K || vocabulary > 1000000) {
        fprintf(stderr, "usage: %s [VOCABULARY], with %d to 1000000 tokens\n", argv[0], TOP_K);
        return EXIT_FAILURE;
    }
    rj_context *rj = rj_default();
    const size_t n = BATCH * (size_t)vocabulary;
    const size_t candidates = (size_t)BATCH * TOP_K;
    rj_float16 *logits = rj_new(rj, rj_float16, n);
    float *floats = rj_new(rj, float, 2 * candidates + BATCH);
    int *ints = rj_new(rj, int, candidates + BATCH);
    float *on_host = rj_new_pinned(rj, float, n);
    check(rj, logits && floats && ints && on_host ? RJ_OK : RJ_ERROR_MEMORY);
    const Sampler sampler = {.vocabulary = (size_t)vocabulary,
                             .logits = logits,
                             .top_logits = floats,
                             .sums = floats + candidates,
                             .draws = floats + 2 * candidates,
                             .top_tokens = ints,
                             .tokens = ints + candidates};

    rj_plan *plan = record_step(rj, &sampler);
    bool agree = true;
    for (unsigned step = 0; step < STEPS; step++)
        agree &= decode(rj, &sampler, plan, step, on_host);

    rj_plan_destroy(plan);
    rj_free(rj, logits);
    rj_free(rj, floats);
    rj_free(rj, ints);
    rj_free(rj, on_host);
    return verdict(agree);
}
