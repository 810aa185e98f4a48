/* Plain functions that read host memory from the GPU: globals, and what pointers lead to. tests/lift/
 * compares random such functions with their translations. */
#include "tests/harness/mappings.h"
#include "tests/harness/programs.h"
#include "tests/pipelines/graphs.h"

#include <ctype.h>
#include <dlfcn.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Globals ---- */

int64_t bonus = 5;

static int64_t with_bonus(int64_t x)
{
    return x + bonus;
}

static rj_status add_bonus(int64_t *x, size_t n)
{
    return rj_transform(rj, rj_array(x, n), rj_array(x, n), rj_fn(with_bonus));
}

TEST_ON(ON_GPU, a_function_reads_a_global_as_it_is_at_each_call_and_works_in_place_once)
{
    int64_t on_host[] = {1, 2};
    int64_t *on_device = placed(on_host, 2);
    for (bonus = 10; bonus <= 100; bonus *= 10) {
        assert_ok(add_bonus(on_host, 2));
        assert_ok(add_bonus(on_device, 2));
        assert_int_equal(rj_last_route(rj), RJ_ROUTE_CACHED);
    }
    assert_words(rj_explain(rj), "on the GPU", "read host memory in 2 rounds");
    assert_values(on_host, 111, 112);
    assert_values(on_device, 111, 112);
}

TEST_ON(ON_GPU, an_asynchronous_call_has_read_its_globals_when_it_returns)
{
    int64_t *x = placed(&(int64_t){1}, 1);
    bonus = 7;
    assert_ok(rj_set_async(rj, true) || add_bonus(x, 1));
    bonus = 0;
    assert_ok(rj_wait(rj));
    assert_values(x, 8);
}

CHILD(adds_its_process_number)
{
    int64_t x = 0;
    bonus = getpid();
    use_context(RJ_CUDA);
    assert_ok(add_bonus(&x, 1));
    assert_int_equal(x, getpid());
    assert_int_equal(rj_last_route(rj), getenv("IS_SECOND") ? RJ_ROUTE_CACHED : RJ_ROUTE_COMPILED);
}

TEST_ON(ON_GPU, a_kernel_holds_neither_the_value_nor_the_address_of_a_global)
{
    const char *cache = joined("RAMJET_CACHE_DIR=", fresh_folder(), "");
    run_child(adds_its_process_number, cache);
    run_child(adds_its_process_number, cache, "IS_SECOND=1");
}

TEST_ON(ON_GPU, a_plan_makes_a_call_that_reads_host_memory_outside_a_graph)
{
    int64_t *x = placed(&(int64_t){0}, 1);
    rj_plan *plan = NULL;
    assert_ok(rj_begin_plan(rj) || add_bonus(x, 1) || rj_end_plan(rj, &plan));
    for (bonus = 10; bonus <= 100; bonus *= 10)
        assert_ok(rj_plan_run(plan));
    assert_words(rj_explain(rj), "one by one", "call 1, rj_transform, has a function that reads host memory");
    bonus = 1000;
    assert_ok(rj_plan_run_while(plan, rj_constant(1), 2, NULL));
    assert_values(x, 2110);
    rj_plan_destroy(plan);
}

TEST_ON(ON_GPU, a_capture_refuses_a_call_that_reads_host_memory_and_goes_on)
{
    int64_t *x = placed(&(int64_t){0}, 1);
    void *stream = use_stream();
    begin_capture(stream);
    assert_refused(add_bonus(x, 1), RJ_ERROR_ARGUMENT, "captured", "with_bonus reads host memory");
    CU(cuGraphExecDestroy, (void *), end_capture(stream));
    drop_stream(stream);
    assert_values(x, 0);
}

TEST_ON(ON_GPU | SLOW, a_masked_output_on_the_device_gets_only_the_last_rounds_writes)
{
    int64_t *x = placed(((int64_t[]){1, 2, 3, 4}), 4);
    const rj_iter items = rj_array(x, 4);
    bonus = 256;
    assert_ok(rj_transform_where(rj, items, input_of(bool, true, false, false, true), items, rj_fn(with_bonus)));
    assert_values(x, 257, 2, 3, 260);
}

static int capital(int letter)
{
    return isalpha(letter) ? toupper(letter) : '?';
}

TEST_ON(ON_GPU | SLOW, a_function_reads_the_character_tables_of_any_locale)
{
    int *out = blank(int, 2);
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        skip();
    const rj_status status = rj_transform(rj, input_of(int, 'q', '1'), rj_array(out, 2), rj_fn(capital));
    setlocale(LC_CTYPE, "C");
    assert_ok(status);
    assert_words(rj_explain(rj), "read host memory");
    assert_values(out, 'Q', '?');
}

TEST_ON(ON_GPU | SLOW, a_strided_output_on_the_device_is_changed_once_and_its_gaps_not_at_all)
{
    int64_t *x = placed(((int64_t[]){1, 2, 3, 4, 5, 6}), 6);
    const rj_iter items = rj_reversed(rj_strided(rj_array(x + 1, 5), 2));
    bonus = 256;
    assert_ok(rj_transform(rj, items, items, rj_fn(with_bonus)));
    assert_values(x, 1, 258, 3, 260, 5, 262);
}

/* ---- Addresses ---- */

static uint64_t word_at(uint64_t address)
{
    uint64_t word = 0;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

static rj_status read_words(const uint64_t *addresses, uint64_t *out, size_t n)
{
    return rj_transform(rj, input(addresses, n), rj_array(out, n), rj_fn(word_at));
}

TEST_ON(ON_GPU, a_function_reads_at_any_alignment_across_pages_and_blocks)
{
    enum { EDGES = 3 * BLOCK / PAGE, AROUND = 16 };
    const size_t n = (size_t)EDGES * AROUND;
    const char *bytes = random_array(char, (size_t)(EDGES + 2) * PAGE);
    uint64_t *addresses = host_array(uint64_t, n);
    uint64_t *want = host_array(uint64_t, n);
    uint64_t *out = blank(uint64_t, n);
    for (size_t i = 0; i < n; i++) {
        addresses[i] = ((uintptr_t)bytes + AROUND) / PAGE * PAGE + (i / AROUND + 1) * PAGE - i % AROUND;
        want[i] = word_at(addresses[i]);
    }
    assert_ok(read_words(addresses, out, n));
    assert_items(out, want, n);
}

/* One good address goes with it, whose result must not be written either. */
static void assert_unreadable(uintptr_t address, rj_status status, const char *cause)
{
    uint64_t *out = blank(uint64_t, 2);
    assert_refused(read_words((uint64_t[]){(uintptr_t)&bonus, address}, out, 2), status, "f: word_at", cause);
    assert_null(strpbrk(rj_error_message(rj), "0123456789"));
    assert_blank(out, 2);
}

TEST_ON(ON_GPU, a_wild_pointer_gives_a_range_error_and_harms_nothing)
{
    char *pages = map_zeros((size_t)3 * PAGE);
    const uintptr_t guard = (uintptr_t)pages + PAGE;
    assert_int_equal(mprotect(pages + PAGE, PAGE, PROT_NONE), 0);
    const uintptr_t wild[] = {0,
                              8,
                              guard,
                              guard - 7,
                              guard + PAGE - 1,
                              (uintptr_t)blank(uint64_t, 1),
                              UINT64_C(1) << 46,
                              (uintptr_t)&bonus | UINT64_C(1) << 47,
                              UINT64_C(1) << 60,
                              UINT64_MAX};
    for (size_t k = 0; k < COUNT(wild); k++)
        assert_unreadable(wild[k], RJ_ERROR_RANGE, "wild");

    /* The pages on either side of the guard can be read. */
    uint64_t *out = blank(uint64_t, 2);
    pages[PAGE - 8] = 1;
    pages[(size_t)2 * PAGE] = 2;
    assert_ok(read_words((uint64_t[]){guard - 8, guard + PAGE}, out, 2));
    assert_values(out, 1, 2);
    munmap(pages, (size_t)3 * PAGE);
}

TEST_ON(ON_GPU, a_mapped_file_is_read_up_to_its_end_without_a_bus_error)
{
    const int file = memfd_create("short", 0);
    assert_int_equal(write(file, "\7", 1), 1);
    char *mapped = mmap(NULL, BLOCK, PROT_READ, MAP_SHARED, file, 0);
    uint64_t *out = blank(uint64_t, 1);
    assert_ok(read_words(&(uint64_t){(uintptr_t)mapped}, out, 1));
    assert_values(out, 7);
    assert_unreadable((uintptr_t)mapped + PAGE, RJ_ERROR_UNAVAILABLE, "cannot be copied");
    munmap(mapped, BLOCK);
    close(file);
}

CHILD(follows_a_pointer_to_unified_memory)
{
    uint64_t *unified = NULL;
    uint64_t word = 0;
    use_context(RJ_AUTO);
    uint64_t *device = rj_new(rj, uint64_t, 1);
    enter_primary_context();
    CU(cuMemAllocManaged, (uint64_t **, size_t, unsigned), &unified, sizeof *unified, 1);
    *unified = 42;

    /* The run declines, so the call falls back. */
    assert_ok(rj_fill(rj, rj_scalar(device), rj_constant((uint64_t)(uintptr_t)unified)));
    assert_ok(rj_transform(rj, rj_scalar(device), rj_scalar(device), rj_fn(word_at)));
    assert_words(rj_explain(rj), "on the CPU", "unified memory");
    assert_ok(rj_copy(rj, rj_scalar(device), rj_scalar(&word)));
    assert_int_equal(word, 42);
    CU(cuMemFree_v2, (void *), unified);
    leave_context();
    rj_free(rj, device);
}

TEST_ON(ON_GPU, auto_leaves_a_function_that_reads_a_devices_mapping_to_the_cpu)
{
    assert_words(run_child(follows_a_pointer_to_unified_memory, NULL).err, "warning", "word_at");
}

/* ---- Lists and loops ---- */

static uint64_t list_length(uint64_t head)
{
    uint64_t length = 0;
    for (; head; length++)
        head = *(const uint64_t *)head;
    return length;
}

/* Returns its head. The links lie in random order. */
static uint64_t make_list(char *heap, size_t length, size_t spacing)
{
    enum { PRIME = 7919 };
    uint64_t head = 0;
    for (size_t k = 0; k < length; k++) {
        char *link = heap + k * PRIME % length * spacing;
        memcpy(link, &head, sizeof head);
        head = (uintptr_t)link;
    }
    return head;
}

TEST_ON(ON_GPU, a_function_follows_a_long_list_through_hundreds_of_blocks)
{
    enum { LENGTH = 10000, SPACING = 2000 };
    const uint64_t head = make_list(host_array(char, (size_t)LENGTH *SPACING), LENGTH, SPACING);
    uint64_t *out = blank(uint64_t, 2);
    assert_ok(rj_transform(rj, input_of(uint64_t, 0, head), rj_array(out, 2), rj_fn(list_length)));
    assert_values(out, 0, LENGTH);
}

TEST_ON(ON_GPU, a_list_that_never_ends_is_declined)
{
    uint64_t ring = (uintptr_t)&ring;
    uint64_t *out = blank(uint64_t, 1);
    assert_refused(rj_transform(rj, input_of(uint64_t, ring), rj_array(out, 1), rj_fn(list_length)),
                   RJ_ERROR_UNAVAILABLE, "list_length", "loops");
    assert_blank(out, 1);
}

TEST_ON(ON_GPU, a_list_with_each_link_in_a_mapping_of_its_own_is_declined_after_some_rounds)
{
    enum { LENGTH = 40, SPACING = 2 * BLOCK };
    char *heap = map_zeros((size_t)LENGTH * SPACING);
    for (size_t k = 0; k < LENGTH; k++)
        assert_int_equal(mprotect(heap + k * SPACING + PAGE, SPACING - PAGE, PROT_NONE), 0);
    assert_refused(rj_transform(rj, input_of(uint64_t, make_list(heap, LENGTH, SPACING)),
                                rj_array(blank(uint64_t, 1), 1), rj_fn(list_length)),
                   RJ_ERROR_UNAVAILABLE, "list_length", "chain of pointers");
    munmap(heap, (size_t)LENGTH * SPACING);
}

/* Given 0, it would divide by zero or never end. */
RJ_FUNCTION(uint64_t, collatz_steps, (uint64_t x), {
    uint64_t steps = 0;
    for (uint64_t at = x; at != 1; steps++)
        at = at % 2 ? 3 * at + 1 : at / 2;
    return steps + 1000 / x;
});

TEST_ON(ON_GPU, the_result_of_a_missed_read_cannot_hang_another_function)
{
    uint64_t start = 27;
    uint64_t *out = blank(uint64_t, 1);
    const rj_iter starts = rj_transformed(input_of(uint64_t, (uintptr_t)&start), rj_fn(word_at));
    assert_ok(rj_transform(rj, starts, rj_array(out, 1), rj_fn(collatz_steps)));
    assert_values(out, collatz_steps(27));
}

/* ---- Calls through pointers ---- */

// clang-format off
static int64_t doubled(int64_t x) { return 2 * x; }
static int64_t noted(int64_t x) { return bonus = x; }
int64_t (*callback)(int64_t);
static int64_t calls_back_twice(int64_t x) { return callback(callback(x) + 1) + 1; }
// clang-format on

TEST_ON(ON_GPU, a_call_through_a_pointer_goes_where_that_leads_at_each_call)
{
    int64_t *x = placed(&(int64_t){1}, 1);
    callback = doubled;
    assert_ok(rj_transform(rj, rj_scalar(x), rj_scalar(x), rj_fn(calls_back_twice)));
    assert_values(x, 7);
    callback = with_bonus;
    bonus = 100;
    assert_ok(rj_transform(rj, rj_scalar(x), rj_scalar(x), rj_fn(calls_back_twice)));
    assert_values(x, 209);

    /* A callee that cannot be translated. */
    callback = noted;
    assert_refused(rj_transform(rj, rj_scalar(x), rj_scalar(x), rj_fn(calls_back_twice)), RJ_ERROR_UNAVAILABLE,
                   "calls_back_twice", "writes to a global");
    callback = NULL;
    assert_refused(rj_transform(rj, rj_scalar(x), rj_scalar(x), rj_fn(calls_back_twice)), RJ_ERROR_UNAVAILABLE,
                   "no loaded code");
    assert_values(x, 209);
}

// clang-format off
static int64_t scaled(int64_t x, const int64_t *factor) { return x * *factor; }
int64_t (*combine)(int64_t, const int64_t *) = scaled;
static int64_t calls_two_kinds(int64_t x) { return combine(callback(x), &bonus) + 1; }
// clang-format on

TEST_ON(ON_GPU | SLOW, a_function_calls_through_two_pointers_of_different_types)
{
    int64_t x = 3;
    callback = doubled;
    bonus = 100;
    assert_ok(rj_transform(rj, rj_scalar(&x), rj_scalar(&x), rj_fn(calls_two_kinds)));
    assert_int_equal(x, 601);
}

/* ---- Constant tables whose entries mix pointers with numbers ---- */

static const struct {
    const char *name;
    int64_t offset;
    int64_t (*apply)(int64_t);
} operations[] = {{"double", 1000, doubled}, {"add the bonus", 2000, with_bonus}};

static int64_t apply_operation(int64_t k)
{
    int64_t letters = 0;
    for (const char *at = operations[k].name; *at; at++)
        letters += *at != ' ';
    return operations[k].offset + operations[k].apply(letters);
}

TEST_ON(ON_GPU, a_function_reads_numbers_strings_and_functions_from_one_table)
{
    int64_t *out = blank(int64_t, 3);
    bonus = 100;
    assert_ok(rj_transform(rj, input_of(int64_t, 1, 0, 1), rj_array(out, 3), rj_fn(apply_operation)));
    assert_words(rj_explain(rj), "on the GPU", "read host memory");
    assert_values(out, 2111, 1012, 2111);
}

static int64_t in_hexadecimal(int64_t k)
{
    return strtol(operations[k].name, NULL, 16);
}

/* A sanitizer puts its own strtol in libc's place, which is declined in any base. */
TEST_ON(ON_GPU, strtol_is_declined_in_a_base_other_than_ten)
{
    const char *cause = dlsym(RTLD_DEFAULT, "__interceptor_strtol") ? "calls strtol" : "base other than 10";
    assert_refused(rj_transform(rj, input_of(int64_t, 0), rj_discard(), rj_fn(in_hexadecimal)),
                   RJ_ERROR_UNAVAILABLE, "strtol", cause);
}
