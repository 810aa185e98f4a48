/* The instructions that mean something only beside others: those of the stack, of addresses and of strings. */
#include "tests/lift/machine.h"

void call_machine(rj_address f, void *const *at)
{
    ((void (*)(Machine *))f)(at[1]);
}

#define WITH_INTEGERS(name, code) INSTRUCTION(name, LOAD_INTEGERS code "; " STORE_INTEGERS)
#define STRING(name, count) \
    INSTRUCTION(name, LOAD_INTEGERS \
                "mov %rdi, %r8; lea 64(%r8), %rsi; mov $" #count ", %ecx; rep " #name "; " #name "; " \
                "sub %r8, %rsi; sub %r8, %rdi; mov %rsi, 128(%r8); mov %rdi, 136(%r8); mov %rcx, 144(%r8); ")

WITH_INTEGERS(push_and_pop, "push %rax; push $-5; push (%rdi); pop %rax; pop %rcx; pop 8(%rdi)")
WITH_INTEGERS(leave, "push %rbp; mov %rsp, %rbp; and $-32, %rsp; push %rcx; mov (%rsp), %edx; leave")
WITH_INTEGERS(call, "call 1f; call 1f; jmp 2f; 1: add %rcx, %rax; ret; 2:")
WITH_INTEGERS(call_either,
              "lea 1f(%rip), %r8; lea 2f(%rip), %r9; cmp %rax, %rcx; cmovl %r9, %r8; call *%r8; jmp 3f;"
              "1: not %rax; 2: add %rax, %rdx; ret; 3:")
WITH_INTEGERS(jump_by_table, "cmp $2, %al; ja 4f; movzbl %al, %esi; lea 5f(%rip), %r8; movslq (%r8, %rsi, 4), %rsi;"
                             "add %r8, %rsi; notrack jmp *%rsi; 5: .long 3f - 5b, 1f - 5b, 2f - 5b;"
                             "1: inc %rcx; 2: neg %rcx; 3: add %rcx, %rdx; 4:")
WITH_INTEGERS(lea, "lea -7(%rcx, %rdx, 8), %rax; lea (%rax, %rax, 2), %ecx; lea 9(, %rcx, 4), %dx")
WITH_INTEGERS(overlapping_slots, "mov %rax, -16(%rsp); mov %rcx, -8(%rsp); mov %dx, -9(%rsp); movb $7, -13(%rsp);"
                                 "mov -14(%rsp), %rax; mov -10(%rsp), %ecx")
WITH_INTEGERS(unaligned, "mov 3(%rdi), %rax; mov %ecx, 13(%rdi); and $15, %edx; movzwl 1(%rdi, %rdx), %ecx")
WITH_INTEGERS(wide_division, "or $1, %rcx; bts $40, %rcx; movswq %dx, %rdx; idiv %rcx; movzwl %dx, %edx; div %rcx")
WITH_INTEGERS(cancelling_addresses,
              "mov %eax, %ecx; sub %edi, %ecx; lea 5(%rcx, %rdi), %ecx; mov %rdi, %rax; not %rax;"
              "lea 9(%rax, %rdi), %rax; lea -8(%rsp), %rsi; sub %rdi, %rsi; mov %rdx, (%rsi, %rdi);"
              "movzbl -7(%rsp), %edx")
WITH_INTEGERS(null_or_not, "test %al, %al; mov $0, %esi; cmovs %rdi, %rsi; cmp $1, %rsi; sbb %rax, %rax")
WITH_INTEGERS(index_by_or, "mov %rax, -24(%rsp); mov %rcx, -16(%rsp); lea -24(%rsp), %rsi; and $12, %edx;"
                           "or %rdx, %rsi; mov (%rsi), %eax")
WITH_INTEGERS(switch_in_memory, "and $7, %edx; jmp 6f; 6: cmpb $1, (%rdi, %rdx); ja 4f; movzbl (%rdi, %rdx), %esi;"
                                "lea 5f(%rip), %r8; movslq (%r8, %rsi, 4), %rsi; add %r8, %rsi; jmp *%rsi;"
                                "5: .long 1f - 5b, 2f - 5b; 1: inc %rcx; 2: neg %rcx; 4:")
STRING(movsb, 13)
STRING(movsw, 5)
STRING(movsl, 3)
STRING(movsq, 2)
STRING(stosb, 13)
STRING(stosw, 7)
STRING(stosl, 3)
STRING(stosq, 2)
