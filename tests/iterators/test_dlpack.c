/* DLPack tensors as iterators, made with DLPack's own header. */
#include "tests/harness/driver.h"

#include <dlpack/dlpack.h>
#include <string.h>

/* Headers before version 1 lack these. tests/python has them from NumPy and PyTorch. */
enum { BOOL_CODE = 6, READ_ONLY = 1, IS_COPIED = 2 };
typedef struct {
    uint32_t major, minor;
    void *manager, (*deleter)(void *);
    uint64_t flags;
    DLTensor tensor;
} Versioned;

#define LIST(...) ((int64_t[]){__VA_ARGS__})

static DLTensor integers(const int32_t *data, int ndim, int64_t *shape, int64_t *strides)
{
    return (DLTensor){
        (void *)data, {running_on(ON_CPU) ? kDLCPU : kDLCUDA, 0}, ndim, {kDLInt, 32, 1}, shape, strides, 0};
}

static rj_iter iterator_of(DLTensor tensor)
{
    return rj_dlpack(&tensor);
}

#define assert_holds(T, code, ...) \
    do { \
        const T given[] = {__VA_ARGS__}; \
        double *got = blank(double, 2); \
        DLTensor tensor = integers((void *)placed(given, 2), 1, LIST(2), NULL); \
        tensor.dtype = (DLDataType){code, 8 * sizeof(T), 1}; \
        assert_ok(rj_copy(rj, rj_dlpack(&tensor), rj_array(got, 2))); \
        assert_values(got, (double)given[0], (double)given[1]); \
    } while (0)

SLOW_TEST(every_dlpack_number_type_is_known)
{
    assert_holds(bool, BOOL_CODE, true, false);
    assert_holds(int8_t, kDLInt, INT8_MIN, 1);
    assert_holds(int16_t, kDLInt, INT16_MIN, 1);
    assert_holds(int32_t, kDLInt, INT32_MIN, 1);
    assert_holds(int64_t, kDLInt, INT64_MIN, 1);
    assert_holds(uint8_t, kDLUInt, UINT8_MAX, 1);
    assert_holds(uint16_t, kDLUInt, UINT16_MAX, 1);
    assert_holds(uint32_t, kDLUInt, UINT32_MAX, 1);
    assert_holds(uint64_t, kDLUInt, UINT64_MAX, 1);
    assert_holds(float, kDLFloat, -0.1f, 1);
    assert_holds(double, kDLFloat, -0.1, 1);
}

static double value_as(DLDataType type, const void *item)
{
    DLTensor tensor = integers(item, 1, LIST(1), NULL);
    tensor.dtype = type;
    double value = 0;
    assert_ok(rj_copy(rj, rj_dlpack(&tensor), rj_scalar(&value)));
    return value;
}

TEST_ON(ON_CPU, dlpack_short_floats_complex_numbers_and_wide_integers_are_known)
{
    assert_true(value_as((DLDataType){kDLFloat, 16, 1}, &(uint16_t){0xC100}) == -2.5);
    assert_true(value_as((DLDataType){kDLBfloat, 16, 1}, &(uint16_t){0xC100}) == -8);
    assert_true(value_as((DLDataType){kDLComplex, 64, 1}, (float[]){1.5F, 2}) == 1.5);
    assert_true(value_as((DLDataType){kDLComplex, 128, 1}, (double[]){0.1, 2}) == 0.1);
    assert_true(value_as((DLDataType){kDLInt, 128, 1}, &(__int128){-1}) == -1);
    assert_true(value_as((DLDataType){kDLUInt, 128, 1}, &(__int128){-1}) == 0x1p128);
}

TEST(dlpack_elements_start_at_the_byte_offset_and_need_no_strides)
{
    int32_t *items = placed(((int32_t[]){9, 6, 5, 4, 3, 2, 1, 0}), 8);
    DLManagedTensor managed = {.dl_tensor = integers(items, 3, LIST(2, 1, 3), NULL)};
    managed.dl_tensor.byte_offset = sizeof *items;
    const rj_iter it = rj_dlpack(&managed);
    memset(managed.dl_tensor.shape, 0, 3 * sizeof(int64_t));
    assert_ok(rj_sort(rj, it, rj_less));
    assert_values(items, 9, 1, 2, 3, 4, 5, 6, 0);
}

TEST(a_tensor_with_no_dimension_has_one_element_and_with_an_empty_one_none)
{
    int32_t *total = blank(int32_t, 1);
    const rj_iter empty = iterator_of(integers(NULL, 3, LIST(INT64_MAX, 0, 4), LIST(INT64_MIN, 7, 0)));
    assert_ok(rj_reduce(rj, empty, rj_constant(5), rj_plus, iterator_of(integers(total, 0, NULL, NULL))));
    assert_values(total, 5);
    assert_int_equal(rj_length(iterator_of(integers(total, 0, NULL, NULL))), 1);
}

/* Only an array can be bound to a pointer. */
RJ_FUNCTION(int32_t, element_at, (size_t i, const int32_t *items), { return items[i]; });

TEST(a_contiguous_tensor_is_an_array)
{
    int32_t *items = placed(((int32_t[]){1, 2, 3, 4, 5, 6}), 6);
    int32_t *out = blank(int32_t, 6);
    const rj_iter it = iterator_of(integers(items, 5, LIST(1, 2, 1, 3, 1), LIST(77, 3, -5, 1, 0)));
    assert_ok(rj_tabulate(rj, rj_array(out, 6), rj_bind(rj_fn(element_at), it)));
    assert_values(out, 1, 2, 3, 4, 5, 6);
}

/* ---- Strides ---- */

enum { MOST_DIMENSIONS = 5, LONGEST = 4, ROOM = 1 << 16 };

typedef struct {
    int ndim;
    int64_t shape[MOST_DIMENSIONS], strides[MOST_DIMENSIONS], first;
    size_t length;
} View;

/* Slices, reverses and transposes a dense tensor. */
static View random_view(int ndim)
{
    View view = {ndim, .length = 1};
    int64_t stride = 1;
    for (int k = 0; k < ndim; k++) {
        const int64_t count = 1 + (int64_t)random_below(LONGEST);
        const int64_t step = 1 + (int64_t)random_below(2);
        const bool backwards = random_below(2);
        const size_t place = random_below((size_t)k + 1);
        view.shape[k] = view.shape[place];
        view.strides[k] = view.strides[place];
        view.shape[place] = count;
        view.strides[place] = (backwards ? -stride : stride) * step;
        view.first += backwards ? (count - 1) * stride * step : 0;
        view.length *= (size_t)count;
        stride *= count * step + (int64_t)random_below(2);
    }
    return view;
}

static int32_t place_of(const View *view, size_t i)
{
    int64_t place = view->first;
    for (int k = view->ndim; k--; i /= (size_t)view->shape[k])
        place += (int64_t)(i % (size_t)view->shape[k]) * view->strides[k];
    return (int32_t)place;
}

static rj_iter iterator_over(const int32_t *items, View *view)
{
    return iterator_of(integers(items + view->first, view->ndim, view->shape, view->strides));
}

static void check_reading(View view, const int32_t *places)
{
    int32_t *got = blank(int32_t, view.length);
    int32_t *want = host_array(int32_t, view.length);
    for (size_t i = 0; i < view.length; i++)
        want[i] = place_of(&view, i);
    assert_int_equal(rj_length(iterator_over(places, &view)), view.length);
    assert_ok(rj_copy(rj, iterator_over(places, &view), rj_array(got, view.length)));
    assert_items(got, want, view.length);
}

static void check_writing(View view)
{
    int32_t *want = host_array(int32_t, ROOM);
    int32_t *got = placed(want, ROOM);
    int32_t *in = random_array(int32_t, view.length);
    for (size_t i = 0; i < view.length; i++)
        want[place_of(&view, i)] = in[i];
    assert_ok(rj_copy(rj, input(in, view.length), iterator_over(got, &view)));
    assert_items(got, want, ROOM);
}

TEST(any_tensor_view_is_read_and_written_with_its_last_index_running_fastest)
{
    int32_t *places = host_array(int32_t, ROOM);
    for (int32_t i = 0; i < ROOM; i++)
        places[i] = i;
    places = placed(places, ROOM);
    for (int round = 0; round < (running_on(ON_STANDIN) ? 10 : 200); round++) {
        View view = random_view(1 + round % MOST_DIMENSIONS);
        if (!running_on(ON_STANDIN) || view.ndim == 4 || running_in_full())
            check_writing(view);
        view.strides[random_below((size_t)view.ndim)] *= round % 2;
        check_reading(view, places);
    }
}

TEST(a_tensor_may_be_transposed_in_place)
{
    int32_t *cube = placed(((int32_t[]){0, 1, 2, 3, 4, 5, 6, 7}), 8);
    assert_ok(rj_copy(rj, iterator_of(integers(cube, 3, LIST(2, 2, 2), LIST(1, 2, 4))), rj_array(cube, 8)));
    assert_values(cube, 0, 4, 2, 6, 1, 5, 3, 7);
}

TEST_ON(ON_CPU, a_tensor_may_have_more_dimensions_than_an_iterator_has_constructors)
{
    enum { BITS = 30 };
    int64_t shape[BITS];
    int64_t strides[BITS];
    int32_t places[BITS + 1];
    int32_t got[2];
    for (int k = 0; k < BITS; k++) {
        shape[k] = 2;
        strides[k] = 1;
        places[k + 1] = k + 1;
    }
    const rj_iter ones = iterator_of(integers(places, BITS, shape, strides));
    assert_ok(rj_copy(rj, rj_permuted(ones, input_of(int32_t, 0x1234567, (1 << BITS) - 1)), ALL(got)));
    assert_values(got, 12, BITS);
}

TEST(tensor_elements_that_overlap_are_not_written)
{
    int32_t *items = blank(int32_t, 12);
    int64_t *const strides[] = {LIST(0, 2, 1), LIST(3, 2, 1), LIST(4, 1, 1), LIST(1, 2, 3)};
    for (size_t k = 0; k < COUNT(strides); k++)
        assert_refused(rj_fill(rj, iterator_of(integers(items, 3, LIST(2, 2, 2), strides[k])), rj_constant(1)),
                       RJ_ERROR_ARGUMENT, "out:", "overlap");
    assert_blank(items, 12);
}

/* ---- Devices and versions ---- */

static void check_device(DLDeviceType device, int32_t *items)
{
    DLTensor tensor = integers(items, 1, LIST(3), NULL);
    tensor.device.device_type = device;
    memcpy(items, (int32_t[]){3, 1, 2}, 3 * sizeof *items);
    assert_ok(rj_sort(rj, rj_dlpack(&tensor), rj_less));
    assert_values(items, 1, 2, 3);
}

TEST_ON(ON_GPU, host_pinned_and_managed_tensors_reach_the_gpu)
{
    enum { BYTES = 64, ATTACH_GLOBAL = 1 };
    int32_t *pinned = NULL;
    int32_t *managed = NULL;
    enter_primary_context();
    CU(cuMemHostAlloc, (int32_t **, size_t, unsigned), &pinned, BYTES, 0);
    CU(cuMemAllocManaged, (int32_t **, size_t, unsigned), &managed, BYTES, ATTACH_GLOBAL);
    check_device(kDLCPU, host_array(int32_t, 3));
    check_device(kDLCUDAHost, pinned);
    check_device(kDLCUDAManaged, managed);
    CU(cuMemFreeHost, (void *), pinned);
    CU(cuMemFree_v2, (void *), managed);
    leave_context();
}

TEST(a_versioned_tensor_may_be_read_only)
{
    int32_t *items = placed(((int32_t[]){1, 2, 3, 4}), 4);
    const Versioned fixed = {1, 7, .flags = READ_ONLY, .tensor = integers(items, 2, LIST(2, 2), LIST(1, 2))};
    const Versioned open = {1, 0, .flags = IS_COPIED, .tensor = integers(items, 1, LIST(4), NULL)};
    assert_refused(rj_fill(rj, rj_dlpack_versioned(&fixed), rj_constant(0)), RJ_ERROR_ARGUMENT, "out:", "const");
    assert_ok(rj_copy(rj, rj_dlpack_versioned(&fixed), rj_dlpack_versioned(&open)));
    assert_values(items, 1, 3, 2, 4);
}

#define assert_unfit(it, status, ...) assert_refused(rj_copy(rj, it, rj_discard()), status, "in: ", __VA_ARGS__)

static rj_iter of_type(DLDataType type)
{
    DLTensor tensor = integers(NULL, 1, LIST(0), NULL);
    tensor.dtype = type;
    return rj_dlpack(&tensor);
}

TEST_ON(ON_CPU, a_dlpack_type_that_ramjet_lacks_is_named)
{
    assert_unfit(of_type((DLDataType){kDLFloat, 128, 1}), RJ_ERROR_TYPE, "float128", "convert it");
    assert_unfit(of_type((DLDataType){kDLBfloat, 32, 1}), RJ_ERROR_TYPE, "bfloat32");
    assert_unfit(of_type((DLDataType){kDLComplex, 32, 1}), RJ_ERROR_TYPE, "complex32");
    assert_unfit(of_type((DLDataType){kDLOpaqueHandle, 64, 1}), RJ_ERROR_TYPE, "handle64");
    assert_unfit(of_type((DLDataType){kDLInt, 4, 1}), RJ_ERROR_TYPE, "int4");
    assert_unfit(of_type((DLDataType){kDLUInt, 24, 1}), RJ_ERROR_TYPE, "uint24");
    assert_unfit(of_type((DLDataType){BOOL_CODE, 32, 1}), RJ_ERROR_TYPE, "bool32");
    assert_unfit(of_type((DLDataType){10, 8, 1}), RJ_ERROR_TYPE, "type code 10");
    assert_unfit(of_type((DLDataType){kDLFloat, 32, 4}), RJ_ERROR_TYPE, "4 lanes");
}

TEST_ON(ON_CPU, a_malformed_or_unsupported_tensor_is_refused)
{
    const int32_t items[2] = {0};
    DLTensor elsewhere = integers(items, 1, LIST(2), NULL);
    DLTensor missing = integers(NULL, 1, LIST(2), NULL);
    const Versioned future = {2, .tensor = elsewhere};
    const Versioned present = {1, .tensor = elsewhere};
    elsewhere.device.device_type = kDLROCM;
    missing.byte_offset = 8;
    assert_unfit(rj_dlpack(NULL), RJ_ERROR_ARGUMENT, "null pointer");
    assert_unfit(rj_dlpack_versioned(NULL), RJ_ERROR_ARGUMENT, "null pointer");
    assert_unfit(rj_dlpack(&missing), RJ_ERROR_ARGUMENT, "null pointer");
    assert_unfit(rj_dlpack_versioned(&future), RJ_ERROR_ARGUMENT, "major version 2");
    assert_unfit(rj_dlpack(&present), RJ_ERROR_ARGUMENT, "rj_dlpack_versioned");
    assert_unfit(rj_zip(rj_indices(2), rj_dlpack(&elsewhere)), RJ_ERROR_ARGUMENT, "device type 10");
    assert_unfit(iterator_of(integers(items, -1, LIST(2), NULL)), RJ_ERROR_ARGUMENT, "ndim of -1");
    assert_unfit(iterator_of(integers(items, 2, NULL, NULL)), RJ_ERROR_ARGUMENT, "no shape");
    assert_unfit(iterator_of(integers(items, 2, LIST(0, -1), NULL)), RJ_ERROR_ARGUMENT, "dimension 1");
    assert_unfit(iterator_of(integers(items, 1, LIST(2), LIST(INT64_MAX))), RJ_ERROR_ARGUMENT, "dimension 0");
    assert_unfit(iterator_of(integers(items, 2, LIST(1L << 32, 1L << 32), NULL)), RJ_ERROR_ARGUMENT, "dimension 0");
    assert_int_equal(rj_length(rj_dlpack(&elsewhere)), 0);
}
