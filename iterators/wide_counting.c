/* Counters that 64 bits cannot hold: those with a 128-bit start or step, and complex ones. They are maps of the
 * indices. The arithmetic is written as users' functors are, so both backends run one text. */
#include <ramjet/define.h>

#include "iterators/kinds.h"
#include "lib/core/call_key.h"

/* The number, if the counter is then outside `least` to `greatest`, and otherwise 0. Integers come as their bits.
 */
// clang-format off
RJ_DECLARE(__extension__ typedef unsigned __int128 Bits;);
RJ_FUNCTION(uint64_t, number_if_outside, (uint64_t number, Bits first, Bits step, bool descends,
                                          Bits least, Bits greatest), {
    const Bits stride = descends ? 0 - step : step;
    const Bits room = descends ? first - least : greatest - first;
    const Bits high = (stride >> 64) * number + ((Bits)(uint64_t)stride * number >> 64);
    return high >> 64 || stride * number > room ? number : 0;
});
// clang-format on

enum { NUMBER, FIRST, STEP, LEAST, GREATEST };

/* Of a zip of the above: `first + number * step`, as a `self->type`. Any error goes to `children[0]`. */
static Term *count_wide(Builder *builder, const Functor *self, Use use, const Arguments *arguments)
{
    const Type *wide = number_type(is_complex(self->type) ? RJ_COMPLEX_F64 : RJ_U128);
    Term *all = arguments->at[0];
    Term *number = term_member(builder, all, NUMBER);
    Term *first = term_convert(builder, term_member(builder, all, FIRST), wide);
    Term *step = term_member(builder, all, STEP);
    Term *distance = term_operation(builder, OP_MULTIPLY, term_convert(builder, number, wide),
                                    term_convert(builder, step, wide));
    Term *value = term_convert(builder, term_operation(builder, OP_PLUS, first, distance), self->type);
    if (is_complex(self->type))
        return value;

    /* An integer must stay in its type's range. */
    const rj_functor test = rj_fn(number_if_outside);
    Term *descends = apply_builtin(builder, RJ_LESS, USE_TEST, ARGUMENTS(step, term_literal(builder, RJ_I32, 0)));
    Term *outside = apply(builder, decode_alone(builder->call, NULL, &test, true, builder->argument), use,
                          ARGUMENTS(number, first, step, descends, term_member(builder, all, LEAST),
                                    term_member(builder, all, GREATEST)));
    Term *alarm = apply(builder, self->children[0], use, ARGUMENTS(outside));
    return term_new(builder, TERM_AFTER, self->type, (Term *[]){value, alarm}, 2);
}

Iter *wide_counting(Call *call, Iter *first, Iter *step)
{
    const char *argument = first->argument ? first->argument : step->argument;
    Functor *count = functor_recipe(call, count_wide, argument, functor_alarm(call, argument, DATA_ERROR_COUNTER));
    if (!count)
        return NULL;
    count->type = first->type;

    const Bits greatest = ~(Bits)0 >> (128 - number_info[first->type->kind].digits);
    const Bits least = is_signed(first->type) ? ~greatest : 0;
    Iter *all = ZIP(call, indices(call, fixed_length(RJ_UNBOUNDED)), repeated(call, first), repeated(call, step),
                    constant(call, number_type(RJ_U128), &least), constant(call, number_type(RJ_U128), &greatest));
    return transformed(call, all, count, USE_MAP);
}
