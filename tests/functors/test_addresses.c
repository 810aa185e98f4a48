/* An address that a function gives out is the program's own, and never that of a copy. */
#include "tests/functors/forms.h"

enum { N = 301 };

// clang-format off
RJ_DECLARE(
    typedef const int32_t *place;
    typedef const char *label;
    typedef struct node { struct node *next; int32_t value; char name[4]; } node;
    typedef struct { place at; int32_t value; } found;
    typedef struct { int32_t words[100]; } page;
    static const label seasons[] = {"spring", "summer", "autumn", "winter"};
    static place second_of(place p) { return p + 1; }
);
// clang-format on

RJ_FUNCTION(place, place_of, (const int32_t *p), { return p; });
RJ_FUNCTION(place, writable_place_of, (int32_t * p), { return p; });
RJ_FUNCTION(found, described, (const int32_t *p), { return (found){p, *p}; });
RJ_FUNCTION(place, place_or_own, (const found *f), {
    place at = f->at;
    if (!at)
        at = &f->value;
    return at;
});
RJ_FUNCTION(ptrdiff_t, index_of, (const int32_t *p, const int32_t *all), { return p - all; });
RJ_FUNCTION(place, entry, (size_t i, const int32_t *all), { return &all[i]; });
RJ_FUNCTION(place, second_word, (const page *p), { return second_of(p->words); });
RJ_FUNCTION(void, link_to_self, (node * n), { n->next = n; });
RJ_FUNCTION(void, link_and_number, (node * n, int32_t i), { *n = (node){.next = n, .value = i}; });
RJ_FUNCTION(void, link_to_first, (node * n, const node *all), { n->next = (node *)all; });
RJ_FUNCTION(void, link_by_index, (size_t i, node *all), { all[i].next = &all[i ? i - 1 : 0]; });

static int32_t *iota(void)
{
    int32_t *numbers = host_array(int32_t, N);
    for (size_t i = 0; i < N; i++)
        numbers[i] = (int32_t)i;
    return numbers;
}

/* ---- Elements ---- */

TEST_ON(ON_CPU, a_pointer_to_const_is_the_elements_own_address)
{
    const int32_t *numbers = iota();
    place *places = host_array(place, N);
    ptrdiff_t *indices = host_array(ptrdiff_t, N);
    const rj_iter in = rj_array(numbers, N);
    assert_ok(rj_transform(rj, in, rj_array(places, N), rj_fn(place_of)));
    assert_ok(rj_transform(rj, in, rj_array(indices, N), rj_bind(rj_fn(index_of), in)));
    for (size_t i = 0; i < N; i++) {
        assert_ptr_equal(places[i], &numbers[i]);
        assert_int_equal(indices[i], i);
    }
}

static void link_plainly(node *n)
{
    n->next = n;
}
RJ_PROTOTYPE(void, link_plainly, (node * n));

static void assert_linked_to_themselves(node *nodes, size_t step)
{
    for (size_t i = 0; i < N; i++) {
        assert_ptr_equal(nodes[i].next, i % step ? NULL : &nodes[i]);
        nodes[i].next = NULL;
    }
}

TEST_ON(ON_CPU, for_each_changes_elements_where_they_lie)
{
    node *nodes = host_array(node, N);
    assert_ok(rj_for_each(rj, rj_array(nodes, N), rj_fn(link_to_self)));
    assert_linked_to_themselves(nodes, 1);
    assert_ok(rj_for_each(rj, rj_array(nodes, N), rj_fn(link_plainly)));
    assert_linked_to_themselves(nodes, 1);
    assert_ok(rj_for_each(rj, rj_strided(rj_array(nodes, N), 3), rj_fn(link_to_self)));
    assert_linked_to_themselves(nodes, 3);
    assert_ok(rj_for_each(rj, rj_zip(rj_array(nodes, N), rj_array(iota(), N)), rj_fn(link_and_number)));
    assert_linked_to_themselves(nodes, 1);
    assert_int_equal(nodes[N - 1].value, N - 1);
}

RJ_FUNCTION(void, add_twice, (int32_t * x, const int32_t *y), {
    *x += *y;
    *x += *y;
});

TEST(a_write_through_one_member_of_a_zip_does_not_show_in_another)
{
    int32_t *numbers = placed(((int32_t[]){1, 2, 3}), 3);
    assert_ok(rj_for_each(rj, rj_zip(rj_array(numbers, 3), rj_array(numbers, 3)), rj_fn(add_twice)));
    assert_values(numbers, 3, 6, 9);
}

TEST(the_address_of_a_copy_that_both_backends_make_is_refused)
{
    place *places = blank(place, N);
    assert_refused(rj_transform(rj, input(iota(), N), rj_array(places, N), rj_fn(writable_place_of)),
                   RJ_ERROR_ARGUMENT, "writable_place_of", "parameter 1", "a copy of the element", "rj_bind");
    assert_blank(places, N);

    const rj_iter nodes = rj_array(blank(node, N), N);
    assert_refused(rj_for_each(rj, nodes, rj_bind(rj_fn(link_to_first), nodes)), RJ_ERROR_ARGUMENT, "link_to_first",
                   "parameter 2", "overlaps an output", "indices");
}

TEST_ON(ON_GPU, the_address_of_an_element_in_a_kernel_is_refused)
{
    const rj_iter in = input(iota(), N);
    place *places = blank(place, N);
    node *nodes = blank(node, N);
    const rj_backend backends[] = {RJ_CUDA, RJ_AUTO};
    for (size_t k = 0; k < COUNT(backends); k++) {
        use_context(backends[k]);
        assert_refused(rj_transform(rj, in, rj_array(places, N), rj_fn(place_of)), RJ_ERROR_ARGUMENT, "place_of",
                       "parameter 1", "a copy of the element", "rj_bind");
        assert_refused(rj_transform(rj, in, rj_array(blank(found, N), N), rj_fn(described)), RJ_ERROR_ARGUMENT,
                       "described", "a copy of the element");
        assert_refused(rj_transform(rj, in, rj_array(blank(ptrdiff_t, N), N), rj_bind(rj_fn(index_of), in)),
                       RJ_ERROR_ARGUMENT, "index_of", "a copy of the element");
        assert_refused(rj_transform(rj, input_of(found, {NULL, 1}), rj_scalar(places), rj_fn(place_or_own)),
                       RJ_ERROR_ARGUMENT, "place_or_own", "a copy of the element");
        assert_refused(rj_for_each(rj, rj_array(nodes, N), rj_fn(link_to_self)), RJ_ERROR_ARGUMENT, "link_to_self",
                       "a copy of the element");
    }
    assert_blank(places, N);
    assert_blank(nodes, N);
}

SLOW_TEST(a_large_element_has_its_own_address)
{
    const page *pages = blank(page, 3);
    place places[3];
    assert_ok(rj_transform(rj, rj_array(pages, 3), ALL(places), rj_fn(second_word)));
    for (size_t i = 0; i < 3; i++)
        assert_ptr_equal(places[i], &pages[i].words[1]);
}

/* ---- Bound arrays ---- */

TEST(an_index_and_a_bound_array_give_an_elements_own_address)
{
    node *nodes = blank(node, N);
    const rj_iter indices = rj_indices(N);
    assert_ok(rj_for_each(rj, indices, rj_bind(rj_fn(link_by_index), rj_array(nodes, N))));
    const node *linked = fetched(nodes, N);
    for (size_t i = 0; i < N; i++)
        assert_ptr_equal(linked[i].next, &nodes[i ? i - 1 : 0]);
}

TEST_ON(ON_GPU, the_address_of_a_host_array_in_a_kernel_is_refused)
{
    const rj_iter out = rj_array(blank(place, N), N);
    assert_refused(rj_tabulate(rj, out, rj_bind(rj_fn(entry), rj_array(iota(), N))), RJ_ERROR_ARGUMENT, "entry",
                   "parameter 2", "a copy of a host array", "device memory");
    assert_refused(rj_transform(rj, rj_array(host_array(page, N), N), out, rj_fn(second_word)), RJ_ERROR_ARGUMENT,
                   "second_word", "a copy of the element");
}

/* ---- Constants ---- */

RJ_FUNCTION(label, parity_of, (int32_t x), { return x & 1 ? "odd" : "even"; });
RJ_FUNCTION(label, season_of, (int32_t x), { return seasons[x & 3]; });

SLOW_TEST(the_address_of_a_constant_that_goes_to_host_memory_is_the_hosts)
{
    const rj_iter in = input(iota(), N);
    label *parities = host_array(label, N);
    label *names = host_array(label, N);
    assert_ok(rj_transform(rj, in, rj_array(parities, N), rj_fn(parity_of)));
    assert_ok(rj_transform(rj, in, rj_array(names, N), rj_fn(season_of)));
    for (int32_t i = 0; i < N; i++) {
        assert_ptr_equal(parities[i], parity_of(i));
        assert_ptr_equal(names[i], seasons[i & 3]);
    }
}

TEST_ON(ON_GPU | SLOW, the_address_of_a_constant_may_go_to_device_memory_by_text)
{
    assert_ok(rj_transform(rj, input(iota(), N), rj_array(blank(label, N), N), rj_fn(parity_of)));
    assert_false(went_as_code());
}

TEST_ON(ON_GPU, text_without_machine_code_does_not_give_the_host_a_constants_address)
{
    rj_functor f;
    const char *source = "typedef const char *label; label name(int x) { return x ? \"some\" : \"none\"; }";
    assert_ok(rj_functor_create(source, "name", NULL, NULL, &f));
    const rj_iter in = rj_array(iota(), N);
    const rj_iter out = rj_array(host_array(label, N), N);
    assert_refused(rj_transform(rj, in, out, f), RJ_ERROR_ARGUMENT, "address of a constant", "an index");
    use_context(RJ_AUTO);
    assert_refused(rj_transform(rj, in, out, f), RJ_ERROR_UNAVAILABLE, "the address of a copy");
    rj_functor_destroy(f);
}

/* ---- Functions that only look alike ---- */

RJ_FUNCTION(node, revalued, (const node *n, const int32_t *table), {
    node result = {.next = n->next, .value = table[n->value]};
    for (const char *c = n->name; *c; c++)
        result.value++;
    return result;
});

RJ_FUNCTION(found, stepped, (const found *f, const int32_t *steps), {
    return (found){f->at + steps[f->value], f->value};
});

TEST_ON(ON_GPU | SLOW, a_function_that_only_passes_pointers_on_goes_by_its_text)
{
    const int32_t table[] = {5, 7};
    const place first = blank(int32_t, 6);
    found moved;
    assert_ok(
        rj_transform(rj, input_of(found, {first, 0}), rj_scalar(&moved), rj_bind(rj_fn(stepped), ALL(table))));
    assert_false(went_as_code());
    assert_ptr_equal(moved.at, first + 5);

    node *next = blank(node, 1);
    node result;
    assert_ok(rj_transform(rj, input_of(node, {next, 1, "ab"}), rj_scalar(&result),
                           rj_bind(rj_fn(revalued), ALL(table))));
    assert_false(went_as_code());
    assert_ptr_equal(result.next, next);
    assert_int_equal(result.value, 9);
}

RJ_FUNCTION(label, extension_of, (const char *path), { return strstr(path, ".c"); });

TEST_ON(ON_GPU | SLOW, a_literal_that_the_library_only_reads_leaves_a_function_its_text)
{
    const label path = place_bytes("a.c", 4);
    label extension;
    assert_ok(rj_transform(rj, input(&path, 1), rj_scalar(&extension), rj_fn(extension_of)));
    assert_false(went_as_code());
    assert_ptr_equal(extension, path + 1);
}

RJ_FUNCTION(place, chosen, (const found *f), {
    const place start = f->at;
    return memchr(&f->value, 7, sizeof f->value) ? &start[1] : NULL;
});

RJ_FUNCTION(place, past_name, (const node *n), {
    size_t length = 0;
    for (const char *c = n->name; *c; c++)
        length++;
    return second_of((place)n->next + length);
});

TEST_ON(ON_GPU | SLOW, a_function_that_searches_its_element_may_give_out_a_pointer_from_its_data)
{
    const place target = blank(int32_t, 8);
    place places[2];
    assert_ok(rj_transform(rj, input_of(found, {target, 7}, {target, 8}), ALL(places), rj_fn(chosen)));
    assert_false(went_as_code());
    assert_ptr_equal(places[0], target + 1);
    assert_null(places[1]);

    /* The text does not show where a helper's result leads, but the machine code does. */
    assert_ok(rj_transform(rj, input_of(node, {(node *)target, 0, "ab"}), rj_scalar(places), rj_fn(past_name)));
    assert_true(went_as_code());
    assert_ptr_equal(places[0], target + 3);
}
