/* What each construct of C costs, and the sum over a function's call graph. */
#include "lib/cfront/cost.h"

#include "lib/cfront/syntax.h"
#include "lib/core/function.h"

/* Bounds the stack. Recursion ends here too, and gets the highest cost. */
enum { MAX_CALL_DEPTH = 32 };

/* The functions of <math.h>, <complex.h> and <strings.h> that are an instruction or two on the GPU. */
#define CHEAP_FUNCTIONS \
    "fabs fabsf fmin fminf fmax fmaxf copysign copysignf floor floorf ceil ceilf trunc truncf round roundf " \
    "rint rintf nearbyint nearbyintf lrint lrintf llrint llrintf fma fmaf sqrt sqrtf nan nanf ffs " \
    "creal crealf cimag cimagf conj conjf CMPLX CMPLXF"

void c_add_cost(Translator *t, size_t operations)
{
    if (!t->in_constant)
        t->cost.operations = smaller(saturating_add(t->cost.operations, operations), MAX_OPERATIONS);
}

void c_count_operator(Translator *t, const Token *sign, const Expression *result)
{
    if (!result->constant && !token_is(sign, "="))
        c_add_cost(t, token_in(sign, "/ % /= %=") ? COST_DIVISION : COST_SIMPLE);
}

static size_t library_cost(const Symbol *function, Expression last)
{
    /* A copy of a known size is a move for each word. */
    if (token_in(function->name, "memcpy memmove memset") && last.constant)
        return smaller(divide_up(last.value, sizeof(uint64_t)), COST_UNBOUNDED);
    const bool may_be_long = function->header & (RJ_NO_MATH_ | RJ_NO_COMPLEX_ | RJ_NO_STRING_ | RJ_NO_STRINGS_);
    return may_be_long && !token_in(function->name, CHEAP_FUNCTIONS) ? COST_UNBOUNDED : COST_SIMPLE;
}

void c_count_call(Translator *t, Expression callee, Expression last)
{
    if (!callee.function)
        c_add_cost(t, COST_UNBOUNDED);
    else if (!callee.function->piece)
        c_add_cost(t, library_cost(callee.function, last));
    else
        t->cost.calls = C_NEW(t, Need, t->cost.calls, callee.function->piece);
}

static size_t total_at_depth(Translator *t, Piece *function, unsigned depth)
{
    if (depth == MAX_CALL_DEPTH)
        return MAX_OPERATIONS;
    if (!function->definition)
        c_translate_body(t, function);

    /* Each call is taken off the list once it has been added, so a helper is summed only once. */
    Cost *cost = &function->cost;
    while (cost->calls && cost->operations < MAX_OPERATIONS) {
        const size_t callee = total_at_depth(t, cost->calls->piece, depth + 1);
        cost->operations = smaller(cost->operations + callee, MAX_OPERATIONS);
        if (cost->operations < MAX_OPERATIONS)
            cost->calls = cost->calls->next;
    }
    return cost->operations;
}

size_t c_total_cost(Translator *t, Piece *function)
{
    return total_at_depth(t, function, 0);
}
