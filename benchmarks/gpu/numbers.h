/* What numbers.c and its peers agree on. */
#ifndef BENCHMARKS_GPU_NUMBERS_H
#define BENCHMARKS_GPU_NUMBERS_H

#include "benchmarks/work.h"

RJ_BEGIN_

/* A batch of a language model's logits, and how many of each row are kept. */
enum { LOGIT_ROWS = 64, VOCABULARY = 128256, TOP_LOGITS = 50 };

typedef enum {
    HALVES_STEPS,  /* -1, 0 and 1, which floats add exactly in any order. */
    HALVES_NORMAL, /* A bell curve round 0. */
} Halves;

void fill_halves(void *halves, size_t n, Halves kind);

RJ_END_

#endif
