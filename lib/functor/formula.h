/* A formula is a functor fitted to its arguments: a short program without branches, whose terms all have types.
 * Every rule of spreading, conversion and order has been applied, so a backend needs only these few kinds
 * of term. */
#ifndef FUNCTOR_FORMULA_H
#define FUNCTOR_FORMULA_H

#include "lib/core/data_error.h"
#include "lib/functor/function.h"
#include "lib/functor/operations.h"

typedef enum {
    TERM_ARGUMENT,  /* The formula's argument number `index`. */
    TERM_LITERAL,   /* The integer or bool `index`. */
    TERM_ELEMENT,   /* Of `source`, at the uint64_t operand, which is in range. With no operand, the first. */
    TERM_POINTER,   /* The address of the array `source`, for a call. */
    TERM_MEMBER,    /* Member `index` of a zip. */
    TERM_ZIP,       /* Its operands side by side. */
    TERM_CONVERT,   /* A number to a number, or the same bytes as another type: see stands_for. */
    TERM_SLICE,     /* The bytes of a struct or a number from offset `index` on. */
    TERM_PLACE,     /* A struct with the first operand at offset `index`. The rest is undefined, or else is that of
                       the second operand, a TERM_PLACE that has no other use. */
    TERM_OPERATION, /* On one or two operands of one type. */
    TERM_SELECT,    /* The second operand if the first is true, else the third. No zips; all are computed. */
    TERM_AT_MOST,   /* The uint64_t operand. One above `index` is reported as `error`. */
    TERM_CALL,      /* `function`, with operands of its parameters' types. */
    TERM_COPY,      /* A copy of the operand that a call may change. */
    TERM_AFTER,     /* The first operand, once the second has been computed. */
    TERM_POINTEE,   /* What the operand points to, for a call. It has the operand's type. */
} TermKind;

typedef struct Term {
    TermKind kind;
    const Type *type;
    size_t count;
    struct Term **operands;
    union {
        uint64_t index;
        Operation operation;
        const Function *function;
        struct Iter *source;
    };
    DenseLoop loop; /* On the CPU, of an operation or a conversion of a number. NULL for any other term. */
    DataErrorKind error;
    bool writes;           /* A call may write through this pointer. */
    bool is_elided;        /* On the CPU this copy is the operand itself, which the step would overwrite with it. */
    bool is_presumed_sign; /* Only its typed pointers say that this call is three-way, and no test. */
    size_t place;          /* In the formula's list. */

    /* Used only while a formula is built. */
    const struct Node *bound; /* What rj_bind gave. */
    struct Term **members;    /* Those that have been picked from it. */
    struct Term *changed;     /* What a call made of it. */
    struct Applied *applied;  /* What has been made of it for an order. */
    bool listed;
} Term;

typedef struct {
    const char *argument; /* For messages. */
    size_t arity;
    const Type *parameters[2];
    const Type *type;
    size_t count;
    Term **terms; /* Each follows its operands, and the last is the result. */
} Formula;

static inline const Term *formula_result(const Formula *formula)
{
    return formula->terms[formula->count - 1];
}

/* Whether it is a call whose results must be converted to bools: a callback may store any nonzero byte for true. */
static inline bool needs_truths(const Term *term)
{
    return term->kind == TERM_CALL && term->type->kind == RJ_BOOL && term->function->callback.call;
}

/* Whether the text of a TERM_CALL's function may read memory other than its operands. */
static inline bool call_follows_pointers(const Term *call)
{
    bool follows = call->function->follows_pointers;
    for (size_t k = 0; k < call->count; k++)
        follows |= call->operands[k]->kind == TERM_POINTEE;
    return follows;
}

/* The operands of a TERM_CALL whose own addresses may show in what its function's text computes, a bit for each.
 * A distance counts only if it is from a bound array: two elements have no fixed places. */
static inline unsigned shown_addresses(const Term *call)
{
    unsigned arrays = 0;
    unsigned pointees = 0;
    for (size_t k = 0; k < call->count; k++) {
        arrays |= (unsigned)(call->operands[k]->kind == TERM_POINTER) << k;
        pointees |= (unsigned)(call->operands[k]->kind == TERM_POINTEE) << k;
    }
    const AddressUse use = call->function->addresses;
    return (use.given_out | (use.subtracted & arrays ? use.subtracted : 0)) & ~pointees;
}

/* Writes a TERM_LITERAL's value as its type has it. */
void store_literal(const Term *term, void *value);

/* ---- Building terms. As everything in a call, these return NULL on a fault and accept it. ---- */

typedef struct {
    Call *call;
    const char *argument; /* What a fault is blamed on. */
} Builder;

Term *term_new(Builder *builder, TermKind kind, const Type *type, Term *const *operands, size_t count);
Term *term_argument(Builder *builder, size_t index, const Type *type);
Term *term_literal(Builder *builder, rj_kind kind, uint64_t value);
Term *term_member(Builder *builder, Term *zip, size_t index);
Term *term_zip(Builder *builder, Term *const *members, size_t count);
/* The operands have one type that the operation takes. A unary one has `a` for `b`. */
Term *term_operation(Builder *builder, Operation operation, Term *a, Term *b);
Term *term_not(Builder *builder, Term *truth);
Term *term_select(Builder *builder, Term *condition, Term *if_true, Term *if_false);
/* By the rules for storing an element, or RJ_ERROR_TYPE. */
Term *term_convert(Builder *builder, Term *term, const Type *type);

/* An integer as a uint64_t. One of 128 bits that does not fit gives UINT64_MAX, which is no valid index. */
Term *term_index(Builder *builder, Term *integer);

/* Lists the terms that `result` needs. */
Formula *formula_new(Builder *builder, const Type *const *parameters, size_t arity, Term *result);
/* Whether they are the same terms. Their sources are not compared. */
bool formulas_equal(const Formula *a, const Formula *b);

#endif
