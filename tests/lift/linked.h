/* Random linked data, for the cases that read host memory. It is made before main(). */
#ifndef TESTS_LIFT_LINKED_H
#define TESTS_LIFT_LINKED_H

#include <stdint.h>

typedef struct __attribute__((packed)) {
    uint8_t tag;
    uint64_t wide;
    int16_t narrow;
    float real;
} Misaligned;

typedef struct Node {
    const struct Node *next; /* A list, which ends with NULL. */
    const struct Node *peer; /* Any node, or `sentinel`. */
    const char *name;        /* At least NAME_BYTES can be read there. */
    const char *note;        /* Likewise, or NULL. */
    const int32_t *row;      /* ROW_LENGTH of them. */
    const Misaligned *record;
    double weight;
    int64_t id;
    float share;
    uint16_t count;
    int8_t rank;
    char label[9]; /* A string. */
} Node;

enum { NAME_BYTES = 24, ROW_LENGTH = 12, ROOTS = 8 };

/* An argument of a LINKED case. */
typedef struct {
    const Node *node;
    char own_text[NAME_BYTES];
} Link;

extern Node sentinel;
extern const Node *roots[ROOTS];
extern int64_t settings[ROW_LENGTH];

Link random_link(uint64_t *state);

#endif
