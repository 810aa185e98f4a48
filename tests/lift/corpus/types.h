/* The elements of the corpus. None that is a result has padding, whose bits C leaves open. */
#ifndef TESTS_LIFT_CORPUS_TYPES_H
#define TESTS_LIFT_CORPUS_TYPES_H

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tests/lift/case.h"

typedef struct { int32_t key, value; } Pair;
typedef struct { float x, y; } Point;
typedef struct { float x, y, z; } Vector3;
typedef struct { float x, y, z, w; } Quaternion;
typedef struct { double real, imaginary; } Complex;
typedef struct { int32_t id; float score; } Scored;
typedef struct { int64_t place; double value; } Placed;
typedef struct { double count, mean, squares; } Moments;
typedef struct { int64_t total, prefix, suffix, best; } Stretch;
typedef struct { uint32_t m[2][2]; } Matrix2;
typedef struct { float m[9]; } Matrix3;
typedef struct { uint8_t r, g, b, a; } Pixel;
typedef struct { uint8_t r, g, b; } Rgb;
typedef struct { int16_t year; uint8_t month, day; } Date;
typedef struct { char first[8], last[16]; } Name;
typedef struct { uint8_t bytes[16]; } Digest;
typedef struct { int32_t at[8]; } Row;
typedef struct { uint32_t at[64]; } Bins;
typedef struct { uint64_t low, high; } Wide;
typedef struct { unsigned kind : 3; signed level : 9; unsigned id : 20; } Bits;
typedef struct __attribute__((packed)) { uint8_t tag; uint32_t id; double weight; } Packed;
typedef struct { Point place, speed; } Particle;

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
/* A comparator as qsort takes it, of `a` and `b`. */
#define COMPARATOR(traits, T, name, ...) \
    __attribute__((noinline)) static int name##_for_qsort(const void *left, const void *right) \
    { \
        const T *a = left, *b = right; \
        __VA_ARGS__ \
    } \
    CASE(traits, int, name, (const T *a, const T *b), { return name##_for_qsort(a, b); })

#endif
