/* Plain versions of library functions, which are translated in place of the real ones and never run. The real ones
 * read whole vectors past the end of a string. %r8 bounds the index where a string is a constant. */
#include <cet.h> /* Keeps the library marked for -fcf-protection. */

#define MODEL(name) .globl model_##name; .hidden model_##name; model_##name:

        .intel_syntax noprefix
        .text

/* The argument takes the byte in %r9d from that in %eax. */
#define COMPARE_STRINGS(...) \
        xor eax, eax; \
        xor ecx, ecx; \
1:      cmp rcx, rdx; \
        jae 2f; \
        cmp rcx, r8; \
        jae 2f; \
        movzx eax, byte ptr [rdi + rcx]; \
        movzx r9d, byte ptr [rsi + rcx]; \
        inc rcx; \
        __VA_ARGS__; \
        jnz 2f; \
        test r9d, r9d; \
        jnz 1b; \
2:      ret

MODEL(strcmp)
        mov rdx, -1
MODEL(strncmp)
        COMPARE_STRINGS(sub eax, r9d)

MODEL(strcasecmp)
        mov rdx, -1
MODEL(strncasecmp)
        call [rip + __ctype_tolower_loc@GOTPCREL]
        mov r10, [rax]
        COMPARE_STRINGS(mov eax, [r10 + 4 * rax]; sub eax, [r10 + 4 * r9])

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

MODEL(strchrnul)
        xor ecx, ecx
1:      lea rax, [rdi + rcx]
        cmp rcx, r8
        jae 2f
        cmp [rax], sil
        je 2f
        inc rcx
        cmp byte ptr [rax], 0
        jne 1b
2:      ret

MODEL(strrchr)
        xor eax, eax
        xor ecx, ecx
1:      cmp rcx, r8
        jae 2f
        lea rdx, [rdi + rcx]
        cmp [rdx], sil
        cmove rax, rdx
        inc rcx
        cmp byte ptr [rdx], 0
        jne 1b
2:      ret

/* %r10b says whether the span is of bytes that are in the set. Here %r8 bounds the set. */
MODEL(strspn)
        mov r10d, 1
        jmp 1f
MODEL(strcspn)
        xor r10d, r10d
1:      mov rax, -1
2:      inc rax
        movzx edx, byte ptr [rdi + rax]
        test edx, edx
        jz 6f
        xor ecx, ecx
3:      cmp rcx, r8
        jae 4f
        movzx r9d, byte ptr [rsi + rcx]
        inc rcx
        cmp r9d, edx
        je 5f
        test r9d, r9d
        jnz 3b
4:      test r10d, r10d
        jz 2b
        ret
5:      test r10d, r10d
        jnz 2b
6:      ret

MODEL(strpbrk)
        call model_strcspn
        add rax, rdi
        cmp byte ptr [rax], 0
        jne 1f
        xor eax, eax
1:      ret

MODEL(strstr)
        mov rax, rdi
1:      xor ecx, ecx
2:      cmp rcx, r8
        jae 3f
        movzx edx, byte ptr [rsi + rcx]
        test edx, edx
        jz 3f
        cmp [rax + rcx], dl
        lea rcx, [rcx + 1]
        je 2b
        cmp byte ptr [rax], 0
        lea rax, [rax + 1]
        jne 1b
        xor eax, eax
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

MODEL(memrchr)
1:      test rdx, rdx
        jz 2f
        dec rdx
        lea rax, [rdi + rdx]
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

/* The model of strcpy leaves in %rcx the bytes that it has copied, with the NUL. */
MODEL(stpcpy)
        call model_strcpy
        lea rax, [rdi + rcx - 1]
        ret

MODEL(strcat)
        mov r10, rdi
        mov rax, -1
1:      inc rax
        cmp byte ptr [rdi + rax], 0
        jne 1b
        add rdi, rax
        call model_strcpy
        mov rax, r10
        ret

/* %r9d stays 0 once the string has ended. */
MODEL(strncpy)
        mov rax, rdi
        xor ecx, ecx
        mov r9d, 1
1:      cmp rcx, rdx
        jae 3f
        test r9d, r9d
        jz 2f
        cmp rcx, r8
        jae 2f
        movzx r9d, byte ptr [rsi + rcx]
2:      mov [rdi + rcx], r9b
        inc rcx
        jmp 1b
3:      ret

/* Wide characters are signed. %r10d says whether a 0 ends the comparison. */
MODEL(wmemcmp)
        xor r10d, r10d
        jmp 1f
MODEL(wcscmp)
        mov rdx, -1
MODEL(wcsncmp)
        mov r10d, 1
1:      xor ecx, ecx
2:      cmp rcx, rdx
        jae 3f
        mov r9d, [rdi + 4 * rcx]
        cmp r9d, [rsi + 4 * rcx]
        jl 4f
        jg 5f
        inc rcx
        cmp r9d, r10d
        jae 2b
3:      xor eax, eax
        ret
4:      mov eax, -1
        ret
5:      mov eax, 1
        ret

MODEL(wcslen)
        mov rax, -1
1:      inc rax
        cmp dword ptr [rdi + 4 * rax], 0
        jne 1b
        ret

/* In base 10. atoi and atol call it. */
MODEL(strtol)
        /* Skip white space, whose class is bit 5 of an entry's second byte. */
        call [rip + __ctype_b_loc@GOTPCREL]
        mov r10, [rax]
        mov rcx, -1
1:      inc rcx
        movzx edx, byte ptr [rdi + rcx]
        test byte ptr [r10 + 2 * rdx + 1], 0x20
        jnz 1b

        /* Take the sign into %r9, and the greatest magnitude that it allows into %r11. */
        xor r9d, r9d
        cmp edx, '-'
        sete r9b
        je 2f
        cmp edx, '+'
        jne 3f
2:      inc rcx
3:      movabs r11, 0x7fffffffffffffff
        add r11, r9

        /* Add up the digits, and saturate. %r10 is the index after the last, or 0. */
        movabs r8, 0x7fffffffffffffff / 10
        xor eax, eax
        xor r10d, r10d
4:      movzx edx, byte ptr [rdi + rcx]
        sub edx, '0'
        cmp edx, 9
        ja 5f
        inc rcx
        mov r10, rcx
        cmp rax, r8
        lea rax, [rax + 4 * rax]
        lea rax, [rdx + 2 * rax]
        cmova rax, r11
        cmp rax, r11
        cmova rax, r11
        jmp 4b

        /* Apply the sign, and store the end if it is wanted. */
5:      test r9d, r9d
        jz 6f
        neg rax
6:      test rsi, rsi
        jz 7f
        add r10, rdi
        mov [rsi], r10
7:      ret

/* The real one subtracts in long double. Here the halves' differences are exact, so the sum too is rounded once. */
MODEL(difftime)
        mov eax, edi
        mov ecx, esi
        sub rax, rcx
        sar rdi, 32
        sar rsi, 32
        sub rdi, rsi
        pxor xmm0, xmm0
        pxor xmm1, xmm1
        cvtsi2sd xmm0, rdi
        cvtsi2sd xmm1, rax
        movabs rax, 0x41f0000000000000 /* 2^32 */
        movq xmm2, rax
        mulsd xmm0, xmm2
        addsd xmm0, xmm1
        ret

#define CHANGE_CASE(name) \
MODEL(name); \
        mov eax, edi; \
        lea ecx, [rdi + 128]; \
        cmp ecx, 384; \
        jae 1f; \
        call [rip + __ctype_##name##_loc@GOTPCREL]; \
        mov rax, [rax]; \
        mov eax, [rax + 4 * rcx - 512]; \
1:      ret

CHANGE_CASE(tolower)
CHANGE_CASE(toupper)

/* This one is only a name: the kernel reports an error in its place. */
MODEL(abort)
        ud2

/* All that the real ones add is errno. */
MODEL(sqrt)
        sqrtsd xmm0, xmm0
        ret

MODEL(sqrtf)
        sqrtss xmm0, xmm0
        ret

        .section .note.GNU-stack, "", @progbits
