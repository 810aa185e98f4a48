/* Applies a built-in functor, such as rj_plus or rj_less, to numbers or to zips. Each comes down to the
 * operations of operations.h. */
#include "lib/functor/functor.h"

typedef enum { ARITHMETIC, ON_INTEGERS, LOGIC, EXTREME, EQUALITY, ORDER, IDENTITY } Family;

typedef struct {
    const char *name;
    size_t arity;
    Family family;
    Operation operation;
    bool swapped, negated;
} Builtin;

static const Builtin builtins[] = {
    [RJ_PLUS] = {"rj_plus", 2, ARITHMETIC, OP_PLUS, false, false},
    [RJ_MINUS] = {"rj_minus", 2, ARITHMETIC, OP_MINUS, false, false},
    [RJ_MULTIPLIES] = {"rj_multiplies", 2, ARITHMETIC, OP_MULTIPLY, false, false},
    [RJ_DIVIDES] = {"rj_divides", 2, ARITHMETIC, OP_DIVIDE, false, false},
    [RJ_MODULUS] = {"rj_modulus", 2, ON_INTEGERS, OP_MODULUS, false, false},
    [RJ_NEGATE] = {"rj_negate", 1, ARITHMETIC, OP_NEGATE, false, false},
    [RJ_ABS] = {"rj_abs", 1, ARITHMETIC, OP_ABS, false, false},
    [RJ_SQUARE] = {"rj_square", 1, ARITHMETIC, OP_MULTIPLY, false, false},
    [RJ_IDENTITY] = {"rj_identity", 1, IDENTITY, OP_PLUS, false, false},
    [RJ_MIN] = {"rj_min", 2, EXTREME, OP_MIN, true, false},
    [RJ_MAX] = {"rj_max", 2, EXTREME, OP_MAX, false, false},
    [RJ_EQUAL_TO] = {"rj_equal_to", 2, EQUALITY, OP_EQUAL, false, false},
    [RJ_NOT_EQUAL_TO] = {"rj_not_equal_to", 2, EQUALITY, OP_EQUAL, false, true},
    [RJ_LESS] = {"rj_less", 2, ORDER, OP_LESS, false, false},
    [RJ_LESS_EQUAL] = {"rj_less_equal", 2, ORDER, OP_LESS_EQUAL, false, false},
    [RJ_GREATER] = {"rj_greater", 2, ORDER, OP_LESS, true, false},
    [RJ_GREATER_EQUAL] = {"rj_greater_equal", 2, ORDER, OP_LESS_EQUAL, true, false},
    [RJ_NONZERO] = {"rj_nonzero", 1, LOGIC, OP_AND, false, false},
    [RJ_LOGICAL_AND] = {"rj_logical_and", 2, LOGIC, OP_AND, false, false},
    [RJ_LOGICAL_OR] = {"rj_logical_or", 2, LOGIC, OP_OR, false, false},
    [RJ_LOGICAL_NOT] = {"rj_logical_not", 1, LOGIC, OP_AND, false, true},
    [RJ_BIT_AND] = {"rj_bit_and", 2, ON_INTEGERS, OP_AND, false, false},
    [RJ_BIT_OR] = {"rj_bit_or", 2, ON_INTEGERS, OP_OR, false, false},
    [RJ_BIT_XOR] = {"rj_bit_xor", 2, ON_INTEGERS, OP_XOR, false, false},
};

static bool fit(Builder *builder, const Builtin *builtin, const Type *a, const Type *b)
{
    const bool integers = builtin->family == ON_INTEGERS;
    if (is_zip(a) && a->count == b->count)
        return true;
    if ((builtin->family == ORDER || builtin->family == EXTREME) && (is_complex(a) || is_complex(b)))
        return call_fail(builder->call, RJ_ERROR_TYPE, builder->argument,
                         "%s is given %s, which has no order; compare a real key, as rj_by(rj_abs, rj_less) does",
                         builtin->name, type_name(is_complex(a) ? a : b).text);
    if (integers ? is_integer(a) && is_integer(b) : is_number(a) && is_number(b))
        return true;
    return call_fail(
        builder->call, RJ_ERROR_TYPE, builder->argument,
        "%s takes %s, or zips of them that match, but is given %s%s%s; write an RJ_FUNCTION, and pass it to a call that takes a functor",
        builtin->name, integers ? "integers" : "numbers", type_name(a).text, builtin->arity > 1 ? " and " : "",
        builtin->arity > 1 ? type_name(b).text : "");
}

/* As common_type, but one that holds both values where there is one. */
static const Type *comparable_type(const Type *a, const Type *b)
{
    const Type *common = common_type(a, b);
    return common->kind == RJ_U32 && (is_signed(a) || is_signed(b)) ? number_type(RJ_I64) : common;
}

static Term *operate(Builder *builder, Operation operation, const Type *type, Term *a, Term *b)
{
    Term *left = term_convert(builder, a, type);
    return term_operation(builder, operation, left, a == b ? left : term_convert(builder, b, type));
}

static Term *power_of_two(Builder *builder, unsigned exponent)
{
    if (exponent < 64)
        return term_literal(builder, RJ_F64, (uint64_t)1 << exponent);
    return term_operation(builder, OP_MULTIPLY, power_of_two(builder, 63), power_of_two(builder, exponent - 63));
}

/* No float holds every integer of 64 or 128 bits. Rounding one keeps the order, though, so only a tie needs a
 * second look. The float is then a whole number, which the integer's type holds unless it lies just past that
 * type's end. */
static Term *compare_long_with_float(Builder *builder, Operation operation, Term *a, Term *b)
{
    const bool integer_first = is_integer(a->type);
    const Type *integer = number_type(integer_first ? a->type->kind : b->type->kind);
    const Type *real = number_type(RJ_F64);
    Term *left = term_convert(builder, a, real);
    Term *right = term_convert(builder, b, real);

    /* On a tie, compare as integers, unless the float is the first number past the integer's range. */
    Term *end = power_of_two(builder, number_info[integer->kind].digits);
    Term *on_tie = term_select(builder, term_operation(builder, OP_LESS, left, end),
                               operate(builder, operation, integer, a, b),
                               term_literal(builder, RJ_BOOL, integer_first && operation != OP_EQUAL));
    return term_select(builder, term_operation(builder, OP_EQUAL, left, right), on_tie,
                       term_operation(builder, operation, left, right));
}

static Term *compare_numbers(Builder *builder, Operation operation, Term *a, Term *b);

/* Converting the real number could round it, so it is compared with the real part. */
static Term *complex_equals_real(Builder *builder, Term *z, Term *x)
{
    Term *real_part = term_convert(builder, z, real_part_type(z->type));
    if (!real_part)
        return NULL;
    return term_operation(builder, OP_AND, operate(builder, OP_EQUAL, z->type, z, real_part),
                          compare_numbers(builder, OP_EQUAL, real_part, x));
}

static Term *compare_numbers(Builder *builder, Operation operation, Term *a, Term *b)
{
    if (is_complex(a->type) != is_complex(b->type))
        return is_complex(a->type) ? complex_equals_real(builder, a, b) : complex_equals_real(builder, b, a);
    if (is_float(a->type) != is_float(b->type)) {
        const Type *both = joint_type(builder->call, a->type, b->type);
        return both ? operate(builder, operation, common_type(both, both), a, b)
                    : compare_long_with_float(builder, operation, a, b);
    }
    const Type *type = comparable_type(a->type, b->type);
    Term *result = operate(builder, operation, type, a, b);
    if (is_signed(type) || (!is_signed(a->type) && !is_signed(b->type)))
        return result;
    /* No type holds both. A negative one is the lesser, and any other converts exactly. */
    const bool first = is_signed(a->type);
    const Type *with_sign = common_type((first ? a : b)->type, number_type(RJ_I64));
    Term *negative = operate(builder, OP_LESS, with_sign, first ? a : b, term_literal(builder, RJ_I64, 0));
    return term_select(builder, negative, term_literal(builder, RJ_BOOL, first && operation != OP_EQUAL), result);
}

/* `on_tie` is what the later members of a zip decide, or NULL if there are none. So each number is compared once
 * each way, however deeply zips nest. */
static Term *compare_then(Builder *builder, const Builtin *builtin, Operation operation, Term *a, Term *b,
                          Term *on_tie)
{
    if (call_failed(builder->call) || !fit(builder, builtin, a->type, b->type))
        return NULL;

    /* Zips compare from the last member back, each deciding the ties of the one before. */
    for (size_t k = a->type->count; k--;)
        on_tie = compare_then(builder, builtin, operation, term_member(builder, a, k), term_member(builder, b, k),
                              on_tie);
    if (is_zip(a->type))
        return on_tie;
    if (!on_tie)
        return compare_numbers(builder, operation, a, b);

    /* A number that is not the last decides only if the two differ. */
    const Operation strict = operation == OP_LESS_EQUAL ? OP_LESS : operation;
    Term *forward = compare_numbers(builder, strict, a, b);
    if (operation == OP_EQUAL)
        return term_operation(builder, OP_AND, forward, on_tie);
    return lexicographic(builder, (Term *[]){forward, on_tie}, (Term *[]){compare_numbers(builder, strict, b, a)},
                         2);
}

static Term *compare(Builder *builder, const Builtin *builtin, Operation operation, Term *a, Term *b)
{
    return compare_then(builder, builtin, operation, a, b, NULL);
}

static Term *order(Builder *builder, const Builtin *builtin, Use use, Term *a, Term *b)
{
    if (use != USE_ORDER)
        return compare(builder, builtin, builtin->operation, a, b);
    if (builtin->operation == OP_LESS)
        return compare(builder, builtin, OP_BEFORE, a, b);
    return term_not(builder, compare(builder, builtin, OP_BEFORE, b, a));
}

/* `a` and `b` have been found comparable. */
static Term *pick(Builder *builder, Term *second, Term *a, Term *b)
{
    if (call_failed(builder->call))
        return NULL;
    if (types_equal(a->type, b->type))
        return term_select(builder, second, b, a);

    /* The types differ, so each pair of numbers is brought to a type that holds both. */
    Term *members[MAX_MEMBERS];
    for (size_t k = 0; k < a->type->count; k++)
        members[k] = pick(builder, second, term_member(builder, a, k), term_member(builder, b, k));
    if (is_zip(a->type))
        return term_zip(builder, members, a->type->count);
    const Type *type = comparable_type(a->type, b->type);
    return term_select(builder, second, term_convert(builder, b, type), term_convert(builder, a, type));
}

static Term *extreme(Builder *builder, const Builtin *builtin, Term *a, Term *b)
{
    if (is_narrow(a->type) && a->type == b->type)
        return term_convert(builder, term_operation(builder, builtin->operation, a, b), number_type(RJ_I32));
    if (is_real(a->type) && types_equal(a->type, b->type))
        return operate(builder, builtin->operation, common_type(a->type, b->type), a, b);
    return pick(builder, compare(builder, builtin, OP_BEFORE, builtin->swapped ? b : a, builtin->swapped ? a : b),
                a, b);
}

/* A number beside a zip goes with each of its members. */
static Term *compute(Builder *builder, const Builtin *builtin, Term *a, Term *b)
{
    if (call_failed(builder->call))
        return NULL;
    const Type *left = is_number(a->type) && is_zip(b->type) ? b->type : a->type;
    const Type *right = is_number(b->type) && is_zip(a->type) ? a->type : b->type;
    if (!fit(builder, builtin, left, right))
        return NULL;

    /* Zips are computed member by member. */
    Term *members[MAX_MEMBERS];
    for (size_t k = 0; k < left->count; k++)
        members[k] = compute(builder, builtin, is_zip(a->type) ? term_member(builder, a, k) : a,
                             is_zip(b->type) ? term_member(builder, b, k) : b);
    if (is_zip(left))
        return term_zip(builder, members, left->count);

    /* Numbers are computed in their common type, or as bools. */
    const Type *common = common_type(left, right);
    if (builtin->operation == OP_ABS)
        return term_convert(builder, operate(builder, OP_ABS, common, a, b), real_part_type(common));
    if (builtin->family != LOGIC)
        return operate(builder, builtin->operation, common, a, b);
    const Type *truth = number_type(RJ_BOOL);
    Term *result =
        builtin->arity == 1 ? term_convert(builder, a, truth) : operate(builder, builtin->operation, truth, a, b);
    return builtin->negated ? term_not(builder, result) : result;
}

Term *apply_builtin(Builder *builder, rj_operator op, Use use, const Arguments *arguments)
{
    if (op == RJ_EXACT_PLUS)
        return call_fail(builder->call, RJ_ERROR_ARGUMENT, builder->argument,
                         "rj_exact_plus is offered only as the whole operator of a reduction, and not in a scan, a "
                         "transform or a combinator; use rj_plus here");
    if ((size_t)op >= COUNT_OF(builtins))
        return call_fail(builder->call, RJ_ERROR_ARGUMENT, builder->argument,
                         "no such built-in; pass an rj_operator");
    const Builtin *builtin = &builtins[op];
    Arguments own = *arguments;
    if (!spread(builder, &own, builtin->arity, builtin->name))
        return NULL;
    Term *a = own.at[0];
    Term *b = own.at[builtin->arity - 1];
    switch (builtin->family) {
    case IDENTITY:
        return a;
    case EXTREME:
        return extreme(builder, builtin, a, b);
    case ORDER:
        return order(builder, builtin, use, builtin->swapped ? b : a, builtin->swapped ? a : b);
    case EQUALITY:
        a = compare(builder, builtin, OP_EQUAL, a, b);
        return builtin->negated ? term_not(builder, a) : a;
    default:
        return compute(builder, builtin, a, b);
    }
}
