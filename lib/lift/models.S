/* Plain versions of library functions, which are translated in place of the real ones and never run. The real ones
 * read whole vectors past the end of a string. %r8 bounds the index where a string is a constant. */
#include <cet.h> /* Keeps the library marked for -fcf-protection. */

#define MODEL(name) .globl model_##name; .hidden model_##name; model_##name:

        .intel_syntax noprefix
        .text

MODEL(strcmp)
        mov rdx, -1
MODEL(strncmp)
        xor eax, eax
        xor ecx, ecx
1:      cmp rcx, rdx
        jae 2f
        cmp rcx, r8
        jae 2f
        movzx eax, byte ptr [rdi + rcx]
        movzx r9d, byte ptr [rsi + rcx]
        inc rcx
        sub eax, r9d
        jnz 2f
        test r9d, r9d
        jnz 1b
2:      ret

MODEL(strcasecmp)
        mov rdx, -1
MODEL(strncasecmp)
        call [rip + __ctype_tolower_loc@GOTPCREL]
        mov r10, [rax]
        xor eax, eax
        xor ecx, ecx
1:      cmp rcx, rdx
        jae 2f
        cmp rcx, r8
        jae 2f
        movzx eax, byte ptr [rdi + rcx]
        movzx r9d, byte ptr [rsi + rcx]
        inc rcx
        mov eax, [r10 + 4 * rax]
        sub eax, [r10 + 4 * r9]
        jnz 2f
        test r9d, r9d
        jnz 1b
2:      ret

MODEL(memcmp)
        xor eax, eax
        xor ecx, ecx
1:      cmp rcx, rdx
        jae 2f
        movzx eax, byte ptr [rdi + rcx]
        movzx r9d, byte ptr [rsi + rcx]
        inc rcx
        sub eax, r9d
        jz 1b
2:      ret

MODEL(strlen)
        mov rsi, -1
MODEL(strnlen)
        xor eax, eax
1:      cmp rax, rsi
        jae 2f
        cmp rax, r8
        jae 2f
        cmp byte ptr [rdi + rax], 0
        je 2f
        inc rax
        jmp 1b
2:      ret

MODEL(strchr)
        xor ecx, ecx
1:      cmp rcx, r8
        jae 2f
        lea rax, [rdi + rcx]
        cmp [rax], sil
        je 3f
        inc rcx
        cmp byte ptr [rax], 0
        jne 1b
2:      xor eax, eax
3:      ret

MODEL(memchr)
        xor ecx, ecx
1:      cmp rcx, rdx
        jae 2f
        lea rax, [rdi + rcx]
        inc rcx
        cmp [rax], sil
        jne 1b
        ret
2:      xor eax, eax
        ret

MODEL(memcpy)
        mov rax, rdi
        xor ecx, ecx
1:      cmp rcx, rdx
        jae 2f
        movzx r9d, byte ptr [rsi + rcx]
        mov [rdi + rcx], r9b
        inc rcx
        jmp 1b
2:      ret

MODEL(memset)
        mov rax, rdi
        xor ecx, ecx
1:      cmp rcx, rdx
        jae 2f
        mov [rdi + rcx], sil
        inc rcx
        jmp 1b
2:      ret

MODEL(strcpy)
        mov rax, rdi
        xor ecx, ecx
1:      cmp rcx, r8
        jae 2f
        movzx r9d, byte ptr [rsi + rcx]
        mov [rdi + rcx], r9b
        inc rcx
        test r9d, r9d
        jnz 1b
2:      ret

/* All that the real ones add is errno. */
MODEL(sqrt)
        sqrtsd xmm0, xmm0
        ret

MODEL(sqrtf)
        sqrtss xmm0, xmm0
        ret

        .section .note.GNU-stack, "", @progbits
