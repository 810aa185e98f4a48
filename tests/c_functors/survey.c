/* What the C front end reports of a function's text: the layouts of its structs, and its count of operations. */
#include "lib/cfront/survey.h"

#include <pthread.h>

#include "lib/core/call_key.h"
#include "lib/core/text.h"
#include "lib/functor/functor.h"
#include "tests/harness/harness.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define IS_SANITIZED
#endif
#endif

/* Merge sort takes a comparator with more operations for a costly one. */
enum { COSTLY = 66 };

/* Surveys `f`, which is taken to return a struct, to take one, and to take a pointer to one. */
static Function surveyed(const char *declarations, const char *source)
{
    const rj_type bytes = {RJ_BYTES, 4, 8};
    const rj_definition before = {.source = declarations};
    Function function = {.definition = {.name = "f",
                                        .source = source,
                                        .arity = 2,
                                        .returns = bytes,
                                        .parameters = {{.type = bytes}, {.type = bytes, .pointer = true}}}};
    function.unit = (const rj_definition *[]){&before, &function.definition};
    function.unit_count = 2;
    assert_true(survey_function(&function));
    function.unit = NULL;
    return function;
}

/* ---- Layouts ---- */

/* `want` has the CUDA name of each number, followed by a space. */
static void assert_layout(const Layout *layout, const char *want, const char *source)
{
    Text got = {0};
    for (size_t k = 0; k < layout->count; k++)
        text_print(&got, "%s ", number_info[layout->kinds[k]].cuda_name);
    if (strcmp(text_string(&got), want) != 0)
        fail_msg("%s: the layout is \"%s\", not \"%s\"", source, text_string(&got), want);
    text_free(&got);
}

/* The declarations define `item`. */
static void assert_item(const char *declarations, const char *want)
{
    const Function function = surveyed(declarations, "item f(item a, const item *b) { return a; }");
    for (size_t k = 0; k < 3; k++)
        assert_layout(&function.layouts[k], want, declarations);
}

TEST_ON(ON_CPU, a_layout_lists_the_numbers_of_nested_structs_and_arrays)
{
    assert_item("typedef struct { bool a; char b; unsigned short c; long long d, e; size_t f; double g; } item;",
                "bool i8 u16 i64 i64 u64 f64 ");
    assert_item("struct p { float x, y; }; typedef struct { struct p at[2]; const uint8_t tag; } item;",
                "f32 f32 f32 f32 u8 ");
    assert_item("typedef struct s item; struct s { int a; struct { float b; }; };", "i32 f32 ");
    assert_item("enum { ONE = 1, TWO }; typedef short item[TWO][(3 - ONE) / 2];", "i16 i16 ");
    assert_item("typedef struct { char a; int b; } __attribute__((packed)) item;", "i8 i32 ");
}

TEST_ON(ON_CPU, a_struct_that_is_no_plain_list_of_numbers_has_no_layout)
{
    static const char *const members[] = {
        "int *p;",
        "int few : 3;",
        "union { int i; float x; } u;",
        "enum { A } e;",
        "long double x;",
        "hidden x;",
        "int many[64];",
        "int v[unseen];",
        "_Alignas(8) int x;",
        "int (*g)(int);",
        "int rest[];",
        "struct secret s;",
        "long double _Complex z;",
        "int v __attribute__((vector_size(16)));",
    };
    for (size_t k = 0; k < COUNT(members); k++) {
        Text text = {0};
        text_print(&text, "typedef struct { int first; %s } item;", members[k]);
        assert_item(text_string(&text), "");
        text_free(&text);
    }
    assert_item("typedef struct { int a; } *item;", "");
    assert_item("", "");
}

TEST_ON(ON_CPU, a_layout_has_the_parts_of_a_complex_number_and_short_floats_whole)
{
    assert_item("typedef struct { double _Complex z; __int128 x; rj_bfloat16 b; _Float16 h; } item;",
                "f64 f64 i128 bf16 f16 ");
}

TEST_ON(ON_CPU, a_layout_survives_declarations_that_the_gpu_refuses)
{
    static const char *const units[] = {
        "static int counter; hidden g(hidden x) { return x; } typedef struct { int a; float b; } item;",
        "struct s { int a; float b; } shared; typedef struct s item;",
        "typedef struct { int a; float b; } many[unseen], item, (*visit)(hidden);",
        "struct s { int a; float b; } __attribute__((designated_init)); typedef struct s item;",
        "_Pragma(\"pack(4)\") typedef struct { int a; float b; } item;",
        "enum { BIG = sizeof(hidden), NEXT, ONE = 1 }; typedef struct { int a[ONE]; float b; } item;",
    };
    for (size_t k = 0; k < COUNT(units); k++)
        assert_item(units[k], "i32 f32 ");
    assert_item("enum { BIG = sizeof(hidden), NEXT }; typedef struct { int a[NEXT + 1]; } item;", "");
}

TEST_ON(ON_CPU, a_layout_survives_a_signature_or_a_body_that_the_gpu_refuses)
{
    static const char *const cases[][4] = {
        {"item f(item a, item *b) { printf(\"%d\", global); return a; }", "i32 f32 ", "i32 f32 ", "i32 f32 "},
        {"hidden f(hidden a, item b[unseen]) { return a; }", "", "", "i32 f32 "},
        {"item *f(item a, long double *b) { return 0; }", "", "i32 f32 ", ""},
        {"int g(int x) { return x; } static inline item f(item, item *);", "i32 f32 ", "i32 f32 ", "i32 f32 "},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        const Function function = surveyed("typedef struct { int a; float b; } item;", cases[k][0]);
        for (size_t m = 0; m < 3; m++)
            assert_layout(&function.layouts[m], cases[k][1 + m], cases[k][0]);
    }
}

/* ---- Operations ---- */

/* Of a comparator with this body. */
static size_t operations_of(const char *body)
{
    static const char declarations[] =
        "typedef struct { int major, minor; float price; char name[8]; } item;"
        "static int sign(int a, int b) { return (a > b) - (a < b); }"
        "static int twice(int a, int b) { return sign(a, b) + sign(b, a); }"
        "static int halve(int a) { return a ? halve(a / 2) + halve(a / 3) : 0; }"
        "static int unreached(int a) { while (a) a--; return a; } static const float third = 1.0f / 3;";
    Text source = {0};
    text_print(&source, "bool f(item a, item b) { %s }", body);
    const size_t operations = surveyed(declarations, text_string(&source)).operations;
    text_free(&source);
    return operations;
}

TEST_ON(ON_CPU, a_comparison_of_a_few_fields_counts_as_few_operations)
{
    assert_int_equal(operations_of("return a.major < b.major;"), 1);
    assert_int_equal(operations_of("return a.major < b.major || (a.major == b.major && a.minor < b.minor);"), 5);
    assert_int_equal(operations_of("if (a.major != b.major) return a.major < b.major;"
                                   "return a.minor != b.minor ? a.minor < b.minor : a.price > b.price;"),
                     7);
    assert_int_equal(operations_of("return fabsf(a.price) < fabsf(b.price);"), 3);
    assert_int_equal(operations_of("int bits; memcpy(&bits, &a.price, sizeof bits); return bits < 0;"), 2);
}

TEST_ON(ON_CPU, names_comments_constants_and_unevaluated_operands_count_as_no_operations)
{
    static const char *const bodies[] = {
        "const int a_name_that_is_long = a.major; /* a + b * c */   return ((a_name_that_is_long)) < b.major;",
        "return a.major < (1 << 16) - 1 + (int)sizeof(unreached(a.major * 2));",
        "__typeof__(a.major + 1) x = a.major; do { return x < b.name[2]; } while (0);",
        "static const float half = 1.0f / 2; goto end; end: return a.price < (a.price, third);",
    };
    for (size_t k = 0; k < COUNT(bodies); k++)
        assert_int_equal(operations_of(bodies[k]), 1);
}

TEST_ON(ON_CPU, the_operations_of_a_helper_count_at_each_call)
{
    assert_int_equal(operations_of("return sign(a.major, b.major);"), 3);
    assert_int_equal(operations_of("return twice(a.major, b.major) < twice(a.minor, b.minor);"), 15);
}

TEST_ON(ON_CPU, a_loop_or_a_long_library_function_makes_a_comparator_costly)
{
    static const char *const bodies[] = {
        "for (int k = 0; k < 8; k++) if (a.name[k]) return 1; return 0;",
        "return unreached(a.major);",
        "again: if (--a.major) goto again; return 0;",
        "return strcmp(a.name, b.name) < 0;",
        "return __builtin_expf(a.price) < b.price;",
        "int (*g)(int, int) = sign; return g(a.major, b.major);",
        "return __atomic_fetch_add(&a.major, 1, 0) < b.major;",
    };
    for (size_t k = 0; k < COUNT(bodies); k++)
        assert_in_range(operations_of(bodies[k]), COSTLY + 1, 2 * COSTLY);
}

TEST_ON(ON_CPU, recursive_or_untranslatable_text_counts_as_the_most_operations)
{
    assert_int_equal(operations_of("return halve(a.major);"), MAX_OPERATIONS);
    assert_int_equal(operations_of("return a.major < global;"), MAX_OPERATIONS);
}

RJ_FUNCTION(int, low_half, (int x), { return x & 0xffff; });
RJ_FUNCTION(bool, low_half_before, (int a, int b), { return low_half(a) < low_half(b); });

TEST_ON(ON_CPU, registered_and_created_functions_know_their_operations)
{
    Call call;
    call_begin(&call);
    assert_int_equal(registered_at(&call, (rj_address)low_half_before)->operations, 3);

    rj_functor created;
    assert_ok(rj_functor_create("bool f(int a, int b) { return -a < -b; }", "f", NULL, NULL, &created));
    assert_int_equal(function_of(&call, decode_alone(&call, NULL, &created, true, "f"))->operations, 3);
    rj_functor_destroy(created);
    call_end(&call);
}

/* ---- Running out of memory ---- */

/* The linker sends this program's allocations through these. The one at which the countdown reaches 0 fails. */
static long countdown;

#define FALLIBLE(name, parameters, arguments) \
    void *__real_##name parameters; \
    void *__wrap_##name parameters; \
    __attribute__((used)) void *__wrap_##name parameters \
    { \
        return countdown > 0 && --countdown == 0 ? NULL : __real_##name arguments; \
    }
FALLIBLE(malloc, (size_t size), (size))
FALLIBLE(calloc, (size_t count, size_t size), (count, size))
FALLIBLE(realloc, (void *memory, size_t size), (memory, size))

TEST_ON(ON_CPU, a_survey_reports_each_allocation_that_fails)
{
    Function function = {.definition = {.name = "f",
                                        .source = "typedef struct { float x; } item; hidden other;"
                                                  "float f(item a) { float x = a.x; return fabsf(x); }",
                                        .arity = 1,
                                        .parameters = {{.type = {RJ_BYTES, 4, 4}}}}};
    bool has_failed = true;
    for (long allocation = 1; has_failed; allocation++) {
        countdown = allocation;
        const bool is_done = survey_function(&function);
        has_failed = countdown == 0;
        countdown = 0;
        assert_int_equal(is_done, !has_failed);
        assert_true(has_failed || allocation > 1);
    }
    assert_layout(&function.layouts[1], "f32 ", function.definition.source);
    assert_int_equal(function.operations, 1);
}

/* ---- Large text ---- */

static void repeat(Text *text, const char *part, size_t times)
{
    for (size_t k = 0; k < times; k++)
        text_add(text, part);
}

TEST_ON(ON_CPU, a_function_that_reads_a_large_table_is_surveyed)
{
    Text table = {0};
    text_add(&table, "static const int table[] = {");
    repeat(&table, "1 + 2, ", 10000);
    text_add(&table, "};");
    assert_int_equal(surveyed(text_string(&table), "int f(int a, int *b) { return table[a]; }").operations, 1);
    text_free(&table);
}

static void *survey_deep_text(void *unused)
{
    static const char *const nests[][2] = {
        {"(", ")"},  {"({ ", "; })"}, {"sizeof(struct { int a[", "]; })"}, {"sizeof(enum { A = ", " })"},
        {"b[", "]"}, {"(int){", "}"}};
    for (size_t k = 0; k < COUNT(nests); k++) {
        Text source = {0};
        text_add(&source, "int f(int a, int *b) { return ");
        repeat(&source, nests[k][0], 1000);
        text_add(&source, "1");
        repeat(&source, nests[k][1], 1000);
        text_add(&source, "; }");
        assert_int_equal(surveyed("", text_string(&source)).operations, MAX_OPERATIONS);
        text_free(&source);
    }
    return unused;
}

/* A call may use 256 KiB, and this leaves a quarter for the rest of it. A sanitizer's frames are larger. */
TEST_ON(ON_CPU, a_survey_of_deeply_nested_text_fits_a_small_stack)
{
#ifdef IS_SANITIZED
    skip();
#endif
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 192 << 10);
    assert_int_equal(pthread_create(&thread, &attributes, survey_deep_text, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}
