/* The state of one kernel's text while it is generated. */
#ifndef CODEGEN_LISTING_H
#define CODEGEN_LISTING_H

#include "lib/codegen/generate.h"

typedef struct Seen {
    const void *what;
    unsigned number;
    struct Seen *next;
} Seen;

/* Nodes and formulas are visited children first. Each becomes a struct `n<number>`, and leaves its number on the
 * stack for its parent. */
typedef struct {
    Visitor visitor;
    const Lifting *liftings;
    Call call;
    Text functions, types, nodes, prefetches;
    Seen *seen_functions, *seen_zips, *stack;
    unsigned next_number;
    /* Of the operand being listed. */
    size_t chunk;
    bool is_strided;
    Packing packing;
} Listing;

/* Each packs the node's own share, once its children have been packed. */
void pack_iter(const Iter *it, Packing *packing);
void pack_formula(const Formula *formula, const Lifting *liftings, Packing *packing);

/* Adds `what` to the front of a list, and returns the number that it is given. */
unsigned remember(Listing *listing, Seen **list, const void *what);
void push(Listing *listing, unsigned number);
/* Names the struct on top of the stack `<name><index>`, or with SIZE_MAX just `<name>`. */
void pop_as(Listing *listing, const char *name, size_t index);
/* The CUDA name of a type, which is declared if need be. */
TypeName cuda_type(Listing *listing, const Type *type);
void list_formula(Visitor *visitor, const Formula *formula);

#endif
