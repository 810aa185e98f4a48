/* Operators that are associative and do not commute, so that a result shows the order of its operands.
 * A number stands for the map x -> scale * x + shift, with the scale in its high half, and any bits will do.
 * The scale is made odd, so that no operand is ever forgotten. */
#ifndef TESTS_HARNESS_OPERATORS_H
#define TESTS_HARNESS_OPERATORS_H

#include <ramjet/ramjet.h>

RJ_FUNCTION(uint32_t, compose32, (uint32_t f, uint32_t g), {
    const uint32_t scale = g >> 16 | 1;
    return (f >> 16 | 1) * scale << 16 | (uint16_t)(f * scale + g);
});

RJ_FUNCTION(uint64_t, compose64, (uint64_t f, uint64_t g), {
    const uint64_t scale = g >> 32 | 1;
    return (f >> 32 | 1) * scale << 32 | (uint32_t)(f * scale + g);
});

#endif
