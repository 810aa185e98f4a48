/* rj_find_if: hits, misses, where the index goes, and stopping early. */
#include "tests/harness/found.h"

enum { N = SEVERAL_TILES };

RJ_FUNCTION(bool, is_prime, (uint32_t x), {
    for (uint32_t divisor = 2; divisor * divisor <= x; divisor++)
        if (x % divisor == 0)
            return false;
    return x > 1;
});

TEST(find_if_searches_the_last_element_and_gives_the_length_for_a_miss)
{
    EACH_SIZE(n) {
        int32_t *in = host_array(int32_t, n + 1);
        in[n] = 1;
        const int32_t *items = placed(in, n + 1);
        assert_int_equal(found(rj_array(items, n), rj_nonzero), n);
        assert_int_equal(found(rj_array(items + 1, n), rj_nonzero), n ? n - 1 : 0);
    }
}

TEST(find_if_gives_the_first_of_many_hits)
{
    const size_t n = 300007;
    int32_t *in = host_array(int32_t, n);
    for (size_t first = n - 1; first > 0; first = first * 3 / 5) {
        in[first] = 1;
        for (size_t i = first; i < n; i += 1 + random_below(3000))
            in[i] = -1;
        assert_int_equal(found(input(in, n), rj_nonzero), first);
    }
    assert_int_equal(found(input(in, n), rj_nonzero), 1);
}

TEST(find_if_keeps_the_order_within_a_misaligned_vector_of_narrow_elements)
{
    for (size_t place = 1000; place < 1016; place++) {
        uint8_t *bytes = host_array(uint8_t, N);
        uint16_t *halves = host_array(uint16_t, N);
        bytes[place] = 1;
        halves[place] = 256;
        const rj_iter inputs[] = {input(bytes, N), input(halves, N)};
        for (size_t k = 0; k < COUNT(inputs); k++)
            for (size_t from = 1; from <= 4; from++)
                assert_int_equal(found(rj_sliced(inputs[k], from, N - from), rj_nonzero), place - from);
    }
}

TEST(find_if_finds_a_byte_at_any_place_from_any_address)
{
    uint8_t *in = host_array(uint8_t, N);
    in[N - 100] = 0x80;
    const uint8_t *bytes = placed(in, N);
    for (size_t from = 0; from <= 17; from++) {
        assert_int_equal(found(rj_array(bytes + from, N - from), rj_nonzero), N - 100 - from);
        assert_int_equal(found(rj_array(bytes + N - 100 - from, 50), rj_nonzero), from);
    }
}

TEST(the_index_of_find_if_may_go_to_the_contexts_memory_or_nowhere)
{
    size_t *index = blank(size_t, 1);
    assert_ok(rj_find_if(rj, input_of(int32_t, 0, 0, 4), rj_nonzero, index));
    assert_values(index, 2);
    assert_ok(rj_find_if(rj, input_of(int32_t, 0, 0, 4), rj_nonzero, NULL));
}

TEST(find_if_searches_a_computed_sequence)
{
    const rj_iter after_a_prime = rj_sliced(rj_counting(370262U), 0, N);
    assert_int_equal(found(after_a_prime, rj_fn(is_prime)), 370373 - 370262);
}

TEST(find_if_spreads_a_zip_over_the_parameters_of_its_predicate)
{
    int32_t *in = random_runs(N, 2);
    in[30001] = -1;
    const int32_t *items = placed(in, N);
    assert_int_equal(found(rj_zip(rj_array(items, N - 1), rj_array(items + 1, N - 1)), rj_greater), 30000);
}

TEST_ON(ON_CPU | ON_CARD, find_if_stops_soon_after_its_hit)
{
    assert_int_equal(found(rj_indices((size_t)1 << 50), rj_bind(rj_greater, rj_constant(1000000))), 1000001);
}

TEST_ON(ON_CPU | ON_CARD, the_index_of_find_if_may_pass_32_bits)
{
    if (running_on(ON_CPU) && !running_in_full())
        skip();
    const size_t hit = ((size_t)1 << 32) + 77;
    assert_int_equal(found(rj_indices(2 * hit), rj_bind(rj_equal_to, rj_constant(hit))), hit);
}
