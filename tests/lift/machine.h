/* Cases in assembly. Each loads some registers from a Machine, runs an instruction, and stores them back. */
#ifndef TESTS_LIFT_MACHINE_H
#define TESTS_LIFT_MACHINE_H

#include "tests/lift/case.h"

typedef struct {
    _Alignas(16) uint64_t memory[4];
    uint64_t integers[3], conditions, vectors[3][4];
} Machine;

#define LOAD_INTEGERS "mov 32(%rdi), %rax; mov 40(%rdi), %rcx; mov 48(%rdi), %rdx; "
#define STORE_INTEGERS "mov %rax, 32(%rdi); mov %rcx, 40(%rdi); mov %rdx, 48(%rdi); "
#define LOAD_FLAGS "mov 56(%rdi), %esi; cmp 60(%rdi), %esi; "
#define LOAD_VECTORS "vmovups 64(%rdi), %ymm0; vmovups 96(%rdi), %ymm1; vmovups 128(%rdi), %ymm2; "
#define STORE_VECTORS "vmovups %ymm0, 64(%rdi); vmovups %ymm1, 96(%rdi); vmovups %ymm2, 128(%rdi); vzeroupper; "

void call_machine(rj_address f, void *const *at);

#define INSTRUCTION(name, code) \
    __asm__(".pushsection .text; test_" #name ": " code "ret; .popsection"); \
    __attribute__((visibility("hidden"))) void test_##name(void); \
    __attribute__((constructor)) static void name##_add(void) \
    { \
        static Case c = { \
            #name, 0, test_##name, call_machine, 1, {RJ_VOID, 1, 1}, {{RJ_TYPE_FIELDS_(Machine), true, false}}, \
            NULL}; \
        add_case(&c); \
    }

#endif
