/* Which machine code the lifter declines, and how a translation follows changes to the code that it came from. */
#include "tests/harness/programs.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

typedef int Map(int);

static void assert_declined(Map *f, const char *cause)
{
    int *out = blank(int, 1);
    assert_refused(rj_transform(rj, input_of(int, 1), rj_array(out, 1), rj_fn(f)), RJ_ERROR_UNAVAILABLE, cause,
                   "RJ_FUNCTION");
    assert_blank(out, 1);
}

static void assert_gives(Map *f, int x, int want)
{
    int *out = blank(int, 1);
    assert_ok(rj_transform(rj, input_of(int, x), rj_array(out, 1), rj_fn(f)));
    assert_values(out, want);
}

int setting = 1;
int *place = &setting;
_Thread_local int own_setting;

// clang-format off
static int writes_global(int x) { return setting = x; }
static int reads_thread_local(int x) { return x + own_setting; }
static int reads_errno(int x) { return x + errno; }
static int writes_errno(int x) { return errno = x; }
static int writes_through_global(int x) { return *place = x; }
static int prints(int x) { return snprintf(NULL, 0, "%d", x); }
static int gives_address(int x) { return (int)(uintptr_t)__builtin_frame_address(0) + x; }
static int extends(int x) { return (int)(x * 1.1L); }
static int allocates(int x) { volatile char bytes[x]; bytes[0] = 1; return bytes[0]; }
static int fills_stack(int x) { volatile char bytes[20000]; bytes[x] = 1; return bytes[0]; }
static int branches_out(int x) { return x < 2 ? x : branches_out(x - 1) * branches_out(x - 2) + 1; }

#define IN_ASSEMBLY(name, code) \
    __asm__(".pushsection .text; " #name ": " code "; ret; .popsection"); \
    __attribute__((visibility("hidden"))) int name(int)
IN_ASSEMBLY(reads_upper_half, "mov %rdi, %rax; shr $32, %rax");
IN_ASSEMBLY(reads_second_argument, "lea (%rdi, %rsi), %eax");
IN_ASSEMBLY(follows_second_argument, "mov (%rsi), %eax");
IN_ASSEMBLY(reads_callers_register, "mov %ebx, %eax");
IN_ASSEMBLY(sets_one_byte, "mov %dil, %al");
IN_ASSEMBLY(reads_undefined_flag, "xor %eax, %eax; imul %edi, %edi; setz %al");
IN_ASSEMBLY(reads_callers_stack, "mov 8(%rsp), %eax");
IN_ASSEMBLY(reads_return_address, "mov (%rsp), %eax");
IN_ASSEMBLY(reads_canary, "mov %fs:0x28, %eax");
IN_ASSEMBLY(subtracts_regions, "lea 1f(%rip), %rax; 1: sub %esp, %eax");
IN_ASSEMBLY(cancels_half, "mov %esp, %eax; sub %rsp, %rax; shr $32, %rax");
IN_ASSEMBLY(returns_elsewhere, "lea 1f(%rip), %rax; mov %rax, (%rsp); 1:");
IN_ASSEMBLY(reads_exceptions, "stmxcsr -4(%rsp); mov -4(%rsp), %eax");
IN_ASSEMBLY(estimates, "movd %edi, %xmm0; rsqrtss %xmm0, %xmm0; movd %xmm0, %eax");
IN_ASSEMBLY(reads_clock, "rdtsc");
IN_ASSEMBLY(is_long, "mov %edi, %eax; .rept 9000; inc %eax; .endr");
IN_ASSEMBLY(patched, "mov $7, %eax");
IN_ASSEMBLY(first_twin, "imul $1234567, %edi, %eax");
IN_ASSEMBLY(second_twin, "nop; imul $1234567, %edi, %eax");
// clang-format on

TEST_ON(ON_GPU, lifting_declines_effects_and_state_that_the_gpu_cannot_have)
{
    assert_declined(writes_global, "writes to a global");
    assert_declined(reads_thread_local, "thread-local");
    assert_declined(reads_errno, "errno");
    assert_declined(writes_errno, "thread-local");
    assert_declined(writes_through_global, "writes through a pointer");
    assert_declined(prints, "snprintf");
    assert_declined(reads_exceptions, "`stmxcsr`");
    assert_declined(reads_clock, "`rdtsc`");
}

TEST_ON(ON_GPU, lifting_declines_what_the_abi_leaves_open)
{
    assert_declined(reads_upper_half, "undefined");
    assert_declined(reads_second_argument, "undefined");
    assert_declined(follows_second_argument, "undefined");
    assert_declined(sets_one_byte, "undefined");
    assert_declined(reads_callers_register, "register");
    assert_declined(reads_undefined_flag, "flag");
    assert_declined(reads_callers_stack, "outside");
    assert_declined(reads_return_address, "address as data");
    assert_declined(reads_canary, "address as data");
    assert_declined(subtracts_regions, "address as data");
    assert_declined(cancels_half, "address as data");
    assert_declined(gives_address, "address as data");
    assert_declined(returns_elsewhere, "another place");
    assert_declined(estimates, "`rsqrtss`");
}

TEST_ON(ON_GPU, lifting_declines_a_function_that_passes_a_limit)
{
    assert_declined(extends, "long double");
    assert_declined(allocates, "variable length");
    assert_declined(fills_stack, "bytes of stack");
    assert_declined(branches_out, "calls itself");
    assert_declined(is_long, "instructions");
}

// clang-format off
static int by_address(const void *a, const void *b) { return (a > b) - (a < b); }
static int by_neighbour(const void *a, const void *b) { return ((const int *)a)[2] - *(const int *)b; }
static int counts(const void *a, const void *b, void *calls) { ++*(int *)calls; return **(int *const *)a - **(int *const *)b; }
static int scribbles(const void *a, const void *b) { return *(int *)a = *(const int *)b; }
// clang-format on

TEST_ON(ON_GPU, a_lifted_comparator_may_only_read_and_not_look_at_its_elements_places)
{
    const rj_iter items = input_of(int64_t, 2, 1);
    assert_refused(rj_sort(rj, items, rj_fn(by_address)), RJ_ERROR_UNAVAILABLE, "by_address", "address as data");
    assert_refused(rj_sort(rj, items, rj_fn(by_neighbour)), RJ_ERROR_UNAVAILABLE, "outside its element");
    assert_refused(rj_sort(rj, items, rj_bind(rj_fn(counts), rj_array(&setting, 1))), RJ_ERROR_UNAVAILABLE,
                   "writes to a bound array and reads host memory");
    assert_refused(rj_sort(rj, items, rj_fn(scribbles)), RJ_ERROR_UNAVAILABLE, "const");
}

TEST_ON(ON_GPU, lifting_does_not_read_memory_that_no_object_maps)
{
    void *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_declined((Map *)page, "not part of the program");
    assert_declined((Map *)&setting, "not read-only code");
    munmap(page, 4096);
}

/* ---- Code that changes ---- */

static void patch(Map *f, size_t offset, unsigned char byte)
{
    unsigned char *at = (unsigned char *)f + offset;
    void *page = (void *)((uintptr_t)at / 4096 * 4096);
    assert_int_equal(mprotect(page, 4096, PROT_READ | PROT_WRITE | PROT_EXEC), 0);
    *at = byte;
    assert_int_equal(mprotect(page, 4096, PROT_READ | PROT_EXEC), 0);
}

TEST_ON(ON_GPU, lifting_notices_a_breakpoint_or_a_patch_at_the_next_call)
{
    enum { BREAKPOINT = 0xcc, MOVE_TO_EAX = 0xb8 };
    assert_gives(patched, 0, 7);
    patch(patched, 0, BREAKPOINT);
    assert_declined(patched, "breakpoint");
    patch(patched, 0, MOVE_TO_EAX);
    patch(patched, 1, 8);
    assert_gives(patched, 0, 8);
}

TEST_ON(ON_GPU, lifted_code_that_means_the_same_shares_a_kernel_wherever_it_lies)
{
    assert_gives(first_twin, 2, 2469134);
    assert_gives(second_twin, 2, 2469134);
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CACHED);
}

static void *open_plugin(int factor)
{
    void *plugin = dlopen(built_file("tests", factor == 3 ? "plain_plugin_3.so" : "plain_plugin_5.so"), RTLD_LAZY);
    assert_non_null(plugin);
    return plugin;
}

/* The second plugin is likely to be loaded where the first one was. */
TEST_ON(ON_GPU, lifting_follows_a_library_that_is_replaced_by_another)
{
    Map *scaled = NULL;
    for (int factor = 3; factor <= 5; factor += 2) {
        void *plugin = open_plugin(factor);
        scaled = (Map *)dlsym(plugin, "scaled");
        assert_gives(scaled, 10, 10 * factor);
        dlclose(plugin);
    }
    assert_declined(scaled, "not part of the program");
}

int contested_bonus(void);
int contested_bonus(void)
{
    return 200;
}

TEST_ON(ON_GPU, a_lifted_call_leads_where_the_loader_binds_it)
{
    void *plugin = open_plugin(3);
    Map *contested = (Map *)dlsym(plugin, "with_contested_bonus");
    assert_gives((Map *)dlsym(plugin, "with_bonus"), 1001, 110);
    if (!getenv("LD_BIND_NOW"))
        assert_declined(contested, "not bound yet");
    assert_int_equal(contested(1), 201);
    assert_gives(contested, 1, 201);
    dlclose(plugin);
}
