/* A function whose translation is compared with it. compare.c runs all the cases that are linked with it. */
#ifndef TESTS_LIFT_CASE_H
#define TESTS_LIFT_CASE_H

#include <ramjet/define.h>

enum {
    SMALL = 1,     /* Integers are from 0 to 999. */
    TEXT = 2,      /* Structs are made of strings, of which each ends within 8 bytes. */
    BOUND = 4,     /* The last parameter is a bound array of BOUND_LENGTH elements. */
    SIGN_ONLY = 8, /* C defines only the sign of the result. */
    LINKED = 16,   /* Structs are the Links of linked.h. */
};
enum { BOUND_LENGTH = 64 };

typedef struct Case {
    const char *name;
    unsigned traits;
    rj_address address;
    rj_relay relay;
    int arity;
    rj_type returns;
    rj_parameter parameters[8];
    struct Case *next;
} Case;

void add_case(Case *c);

// clang-format off
#define CASE(traits, result, name, params, ...) \
    static result name params __VA_ARGS__ \
    RJ_RELAY_(result, name, params) \
    __attribute__((constructor)) static void name##_add(void) { \
        RJ_TYPES_(result, name, params) \
        static Case described = {#name, traits, (rj_address)name, name##_rj_relay, RJ_ARITY_ params, \
                         RJ_TYPE_FIELDS_(rj_result_), {RJ_EACH_(RJ_PARAMETER_, RJ_OPEN_ params)}, NULL}; \
        add_case(&described); \
    }
// clang-format on

#endif
