/* What is known of the registers, the flags and the stack at one place in the code. */
#ifndef LIFT_STATE_H
#define LIFT_STATE_H

#include "lib/lift/operation.h"

enum {
    VECTOR_REGISTERS = 16,
    WORDS_IN_VECTOR = 4,
    ARGUMENT_VARIABLES = 14,
    RESULT_VARIABLES = 4,
    MAX_SLOTS = 2048
};

/* Each becomes a local variable of 64 bits. */
// clang-format off
typedef enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    FLAG_CARRY, FLAG_ZERO, FLAG_SIGN, FLAG_OVERFLOW, FLAG_PARITY,
    /* These follow from the flags. They are kept too, so that a comparison stays one. */
    FLAG_ABOVE, FLAG_LESS, FLAG_GREATER,
    VECTOR_WORDS,
    KEPT_ARGUMENTS = VECTOR_WORDS + VECTOR_REGISTERS * WORDS_IN_VECTOR, /* While a frame unwinds. */
    VARIABLES = KEPT_ARGUMENTS + ARGUMENT_VARIABLES,
} Variable;
// clang-format on

#define VECTOR_WORD(vector, word) ((Variable)(VECTOR_WORDS + (vector)*WORDS_IN_VECTOR + (word)))

/* By the System V ABI: the integers' registers, and then the floats'. */
extern const Variable argument_variables[ARGUMENT_VARIABLES], result_variables[RESULT_VARIABLES];
enum { FIRST_FLOAT_ARGUMENT = 6 };
bool is_callee_saved(Variable variable);

/* Up to 8 bytes of the stack that were written together. */
typedef struct {
    Value value;
    uint64_t address;
    unsigned size;
} Slot;

/* Slots ascend without overlap. A byte in none is a number of which nothing is known. */
typedef struct {
    Value variables[VARIABLES];
    Slot *slots;
    size_t slot_count, capacity;
} State;

struct Lifter;
void state_copy(struct Lifter *l, State *to, const State *from);
/* Makes `to` cover `from` too, and tells whether it changed. With `widens`, ranges that grow do so in leaps. */
bool state_join(struct Lifter *l, State *to, const State *from, bool widens);

Value slots_read(const State *state, uint64_t address, unsigned size);
void slots_write(struct Lifter *l, State *state, uint64_t address, unsigned size, Value value);
/* Drops the slots that overlap these addresses, but for those with foreign bits if it `spares_foreign`. */
void slots_forget(State *state, uint64_t begin, uint64_t end, bool spares_foreign);

#endif
