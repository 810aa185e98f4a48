#include "lib/job/histogram.h"

/* What `op` does to a zip's member. NULL if it does not go member by member. */
static const Functor *member_operator(const Functor *op, const Type *zip, size_t k)
{
    if (op->kind == NODE_MEMBERS) return op->count == zip->count ? op->children[k] : NULL;
    return op->kind == NODE_BUILTIN && op->words[0] != RJ_MIN && op->words[0] != RJ_MAX ? op : NULL;
}

bool is_atomic(const Functor *op, const Type *type)
{
    if (!op) return false;
    for (size_t k = 0; k < type->count; k++)
        if (!is_atomic(member_operator(op, type, k), type->members[k])) return false;
    if (!is_integer(type)) return is_zip(type);
    const Type *typed = NULL;
    const int builtin = builtin_of(op, &typed);
    return builtin == RJ_PLUS || builtin == RJ_MIN || builtin == RJ_MAX || builtin == RJ_BIT_AND ||
           builtin == RJ_BIT_OR || builtin == RJ_BIT_XOR;
}

static Iter *identity_of(Call *call, const Formula *op)
{
    const Operation operation = formula_result(op)->operation;
    uint64_t bits = operation == OP_AND ? UINT64_MAX : operation == OP_MIN ? integer_maximum(op->type) : 0;
    if (operation == OP_MAX && is_signed(op->type)) bits = ~integer_maximum(op->type);
    return first_of(call, converted(call, size_constant(call, bits), op->type));
}

static Iter *table_of(Call *call, Iter *bins, size_t count, Iter *values, Iter *init, const Functor *op)
{
    if (call_failed(call)) return NULL;
    Iter *table = temporary(call, init->type, count);
    add_copy(call, repeated(call, init), table);
    Step step = {PRIMITIVE_HISTOGRAM,
                 bins->length,
                 {[ROLE_KEYS] = bins, [ROLE_IN] = values, [ROLE_OUT] = table},
                 .op = fit_operator(call, op, init->type)};
    if (call_failed(call)) return NULL;
    step.iters[ROLE_INIT] = identity_of(call, step.op);
    if (step.length && count) job_add(call, &step);
    return table;
}

/* Each member gets a table and a step of its own, and reads only its own arrays. */
static Iter *member_of(Call *call, Iter *it, size_t k)
{
    return it->kind == &zip_kind ? it->children[k] : transformed(call, it, functor_member(call, k), USE_MAP);
}

Iter *binned_totals(Call *call, Iter *bins, size_t count, Iter *values, Iter *init, const Functor *op)
{
    if (call_failed(call)) return NULL;
    const Type *type = values->type;
    if (!is_zip(type)) return table_of(call, bins, count, values, init, op);
    Iter *tables[MAX_MEMBERS];
    for (size_t k = 0; k < type->count; k++)
        tables[k] = binned_totals(call, bins, count, member_of(call, values, k), member_of(call, init, k),
                                  member_operator(op, type, k));
    return zip(call, tables, type->count);
}

Iter *binned_counts(Call *call, Iter *bins, size_t count)
{
    return table_of(call, bins, count, NULL, size_constant(call, 0), functor_builtin(call, RJ_PLUS));
}
