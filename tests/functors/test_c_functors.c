/* Functors that are written in C: several files, struct layouts and hand-made text. The cases of the language
 * itself are in tests/c_functors/, and are linked into this program. */
#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/c_functors/same.h"

/* It is the text that is tested here, so no machine code may take the place of any that is refused. */
__attribute__((constructor)) static void forbid_machine_code(void)
{
    setenv("RAMJET_LIFT", "0", true);
}

void assert_same(rj_functor functor, uint64_t (*function)(int32_t))
{
    enum { N = 1000 };
    const int32_t edges[] = {0, 1, -1, 255, 256, INT32_MAX, INT32_MIN};
    int32_t *in = random_array(int32_t, N);
    uint64_t *want = host_array(uint64_t, N);
    uint64_t *got = blank(uint64_t, N);
    for (size_t i = 0; i < N; i++) {
        in[i] = i < COUNT(edges) ? edges[i] : in[i] >> random_below(28);
        want[i] = function(in[i]);
    }
    assert_ok(rj_transform(rj, input(in, N), rj_array(got, N), functor));
    assert_items(got, want, N);
}

/* ---- Files ---- */

RJ_DECLARE(
    typedef struct { int64_t value; } number; static int scale(number n) { return (int)-n.value; });

#include "tests/c_functors/units.h"

TEST(two_files_may_give_one_function_name_two_meanings_in_one_call)
{
    int32_t *got = blank(int32_t, 2);
    const rj_iter inner = rj_transformed(input_of(int32_t, 5, 258), library_functor());
    assert_ok(rj_transform(rj, inner, rj_array(got, 2), rj_fn(scaled)));
    assert_values(got, 8 - 51, 8 - 21);
}

/* The plugins lie beside this program. */
static void *open_plugin(int factor)
{
    char program[4096] = "";
    char path[4200];
    assert_true(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    snprintf(path, sizeof path, "%s/plugin_%d.so", dirname(program), factor);
    void *plugin = dlopen(path, RTLD_NOW);
    assert_non_null(plugin);
    return plugin;
}

static rj_functor functor_of(void *plugin)
{
    void (*get)(rj_functor *);
    *(void **)&get = dlsym(plugin, "plugin_functor");
    rj_functor functor;
    get(&functor);
    return functor;
}

/* The second plugin is likely to be loaded where the first one was. */
TEST(a_plugin_with_another_helper_gets_another_kernel)
{
    for (int round = 0; round < 3; round++) {
        const int factor = 2 + round % 2;
        void *plugin = open_plugin(factor);
        int32_t *got = blank(int32_t, 1);
        assert_ok(rj_transform(rj, input_of(int32_t, 100), rj_array(got, 1), functor_of(plugin)));
        assert_values(got, 100 * factor + 4);
        if (round == 2 && running_on(ON_GPU))
            assert_int_equal(rj_last_route(rj), RJ_ROUTE_CACHED);
        assert_int_equal(dlclose(plugin), 0);
    }
}

/* ---- A zip must match a struct that is a plain list of numbers ---- */

// clang-format off
RJ_DECLARE(
    enum { AXES = 2 };
    typedef float real;
    typedef struct position position;
    struct position { real at[AXES]; };
    typedef struct { const position where; unsigned int id; } particle;
    typedef struct { unsigned low : 16, high : 16; float weight; } packed_pair;
);
// clang-format on
RJ_FUNCTION(float, energy, (const particle *p), { return p->where.at[0] + p->where.at[1] * (float)p->id; });
RJ_FUNCTION(position, diagonal, (float x), { return (position){{x, -x}}; });
RJ_FUNCTION(float, weight_of, (packed_pair p), { return p.weight + (float)p.high; });

TEST(a_zip_must_have_the_member_types_of_a_struct_parameter)
{
    const rj_iter x = input_of(float, 1);
    const rj_iter y = input_of(float, 2);
    const rj_iter id = input_of(uint32_t, 3);
    float *got = blank(float, 1);
    assert_refused(rj_transform(rj, rj_zip(x, id, y), rj_array(got, 1), rj_fn(energy)), RJ_ERROR_TYPE, "is float");
    assert_ok(rj_transform(rj, rj_zip(x, y, id), rj_array(got, 1), rj_fn(energy)));
    assert_values(got, 7);
}

TEST(a_zip_must_have_the_member_types_of_a_struct_result)
{
    const rj_iter out = rj_zip(rj_array(blank(float, 1), 1), rj_array(blank(int32_t, 1), 1));
    assert_refused(rj_transform(rj, input_of(float, 1), out, rj_fn(diagonal)), RJ_ERROR_TYPE, "out");
}

SLOW_TEST(a_struct_parameter_whose_members_are_unknown_is_matched_by_its_size)
{
    float *got = blank(float, 1);
    const rj_iter in = rj_zip(input_of(int32_t, 5 << 16), input_of(float, 2));
    assert_ok(rj_transform(rj, in, rj_array(got, 1), rj_fn(weight_of)));
    assert_values(got, 7);
}

/* ---- Text that no C compiler has seen ---- */

static int32_t *result;

/* Applies the function `f` of `source` to 20. */
static rj_status run_text(const char *file, const char *source)
{
    const rj_definition definition = {.size = sizeof definition,
                                      .line = 7,
                                      .arity = 1,
                                      .file = file,
                                      .name = "f",
                                      .source = source,
                                      .returns = rj_type_of(int32_t),
                                      .parameters = {{.type = rj_type_of(int32_t)}}};
    result = blank(int32_t, 1);
    assert_int_equal(rj_register(&definition), RJ_OK);
    const rj_status status =
        rj_transform(rj, input_of(int32_t, 20), rj_array(result, 1), rj_functor_from(&definition));
    rj_unregister(&definition);
    return status;
}

TEST_ON(ON_GPU, comments_strings_and_file_names_in_functor_text_cannot_inject_code)
{
    assert_ok(run_text("a\"\n#error b\\", "int f(int x) // }\n{ /* } */ return x + sizeof \"\\\"}\\n#error\"; }"));
    assert_values(result, 30);
}

TEST_ON(ON_GPU, broken_functor_text_is_refused)
{
    const char *const sources[] = {
        "",
        "int g(int x) { return x; }",
        "int f(int x) { return x; ",
        "int f(int x) { return (x; }",
        "int f(int x) { return \"x; }",
        "int f(int x) {\n#define a\n return x; }",
        "int f(int x, int y) { return x; }",
        "int f(float x) { return x; }",
        "long f(int x) { return x; }",
    };
    for (size_t i = 0; i < COUNT(sources); i++)
        assert_refused(run_text("made.c", sources[i]), RJ_ERROR_COMPILE,
                       strchr(sources[i], '#') ? "made.c:8: f: " : "made.c:7: f: ");
}

TEST_ON(ON_GPU, a_struct_that_the_compiler_laid_out_otherwise_is_refused)
{
    typedef struct __attribute__((packed)) {
        char tag;
        int32_t value;
    } record;
    const rj_definition definition = {
        .size = sizeof definition,
        .line = 7,
        .arity = 1,
        .file = "made.c",
        .name = "f",
        .source = "struct s { char tag; int value; }; int f(struct s *p) { return p->value; }",
        .returns = rj_type_of(int32_t),
        .parameters = {{.type = rj_type_of(record), .pointer = true}}};
    assert_int_equal(rj_register(&definition), RJ_OK);
    const rj_iter in = input(host_array(record, 1), 1);
    const rj_iter out = rj_array(blank(int32_t, 1), 1);
    assert_refused(rj_transform(rj, in, out, rj_functor_from(&definition)), RJ_ERROR_COMPILE, "made.c:7",
                   "parameter 1 has 5 bytes aligned to 1", "8 aligned to 4");
    rj_unregister(&definition);
}

TEST_ON(ON_GPU, deeply_nested_functor_text_is_refused)
{
    enum { DEPTH = 100000 };
    const char *const openers[] = {"(", "{", "- ", "f(", "x=", "x?", "(int)", "({", "struct{", "if(x)"};
    for (size_t i = 0; i < COUNT(openers); i++) {
        char *source = host_array(char, 8 * DEPTH);
        char *end = stpcpy(source, "int f(int x) { ");
        for (int k = 0; k < DEPTH; k++)
            end = stpcpy(end, openers[i]);
        stpcpy(end, "}");
        assert_refused(run_text("made.c", source), RJ_ERROR_COMPILE, "made.c:7", "nests too deeply");
    }
}

TEST_ON(ON_GPU, functor_text_that_the_compiler_rejects_is_reported_at_the_users_line)
{
    assert_refused(run_text("dir (1)/made.c", "int f(int x) { goto nowhere; return x; }"), RJ_ERROR_COMPILE,
                   "dir (1)/made.c:7", "NVRTC rejects", "nowhere");
}
