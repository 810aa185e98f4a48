/* Broken set-ups. Each gets a message with its cure, and RJ_AUTO goes on with the CPU. WORDS holds part of it. */
#include "tests/harness/programs.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

RJ_FUNCTION(int32_t, tripled, (int32_t x), { return 3 * x; });

static void check_that_auto_goes_on(void)
{
    int32_t x = 5;
    use_context(RJ_AUTO);
    int32_t *own = rj_new(rj, int32_t, 1);
    assert_ok(rj_transform(rj, rj_scalar(&x), rj_scalar(own), rj_fn(tripled)));
    assert_int_equal(rj_last_route(rj), RJ_ROUTE_CPU);
    assert_ok(rj_copy(rj, rj_scalar(own), rj_scalar(&x)));
    assert_int_equal(x, 15);
    rj_free(rj, own);
}

CHILD(has_no_gpu)
{
    if (getenv("DRIVER")) assert_non_null(dlopen(getenv("DRIVER"), RTLD_LAZY));
    rj_context *context = NULL;
    assert_int_equal(rj_context_create(RJ_CUDA, 0, &context), RJ_ERROR_UNAVAILABLE);
    assert_words(rj_error_message(NULL), getenv("WORDS"), "; ");
    check_that_auto_goes_on();
    assert_int_equal(rj_context_backend(rj), RJ_CPU);
}

CHILD(cannot_compile)
{
    int32_t x = 5;
    use_context(RJ_CUDA);
    assert_refused(rj_transform(rj, rj_scalar(&x), rj_scalar(&x), rj_fn(tripled)), RJ_ERROR_UNAVAILABLE,
                   getenv("WORDS"), "; ");
    assert_int_equal(x, 5);
    check_that_auto_goes_on();
}

TEST_ON(ON_CPU, there_is_no_driver)
{
    if (dlopen("libcuda.so.1", RTLD_LAZY)) skip();
    assert_string_equal(run_child(has_no_gpu, "WORDS=no NVIDIA driver").err, "");
}

#define STUB "/usr/local/cuda/lib64/stubs/libcuda.so"

TEST_ON(ON_CPU, the_driver_is_the_toolkits_stub)
{
    if (access(STUB, R_OK)) skip();
    assert_string_equal(run_child(has_no_gpu, "DRIVER=" STUB, "WORDS=stub").err, "");
}

TEST_ON(ON_STANDIN, the_driver_or_the_gpu_will_not_do)
{
    const char *const cases[][2] = {
        {"RAMJET_STANDIN_PLAY=stub", "WORDS=off the library path"},
        {"RAMJET_STANDIN_PLAY=old_driver", "WORDS=is for CUDA 11.8; install one for 12.0"},
        {"RAMJET_STANDIN_PLAY=mismatch", "WORDS=does not start"},
        {"RAMJET_STANDIN_PLAY=no_gpu", "WORDS=CUDA_VISIBLE_DEVICES"},
        {"RAMJET_STANDIN_PLAY=old_gpu", "WORDS=is sm_70; use a GPU of sm_75"},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_string_equal(run_child(has_no_gpu, cases[k][0], cases[k][1]).err, "");
}

TEST_ON(ON_CARD, no_gpu_is_visible)
{
    assert_string_equal(run_child(has_no_gpu, "CUDA_VISIBLE_DEVICES=", "WORDS=CUDA_VISIBLE_DEVICES").err, "");
}

TEST_ON(ON_GPU, there_is_no_nvrtc)
{
    assert_words(run_child(cannot_compile, "RAMJET_NVRTC=/no/such/libnvrtc.so", "WORDS=set RAMJET_NVRTC").err,
                 "warning", "NVRTC");
}

TEST_ON(ON_STANDIN, nvrtc_is_too_old_for_the_gpu_or_too_new_for_the_driver)
{
    run_child(cannot_compile, "RAMJET_STANDIN_PLAY=old_nvrtc", "WORDS=install a newer CUDA Toolkit");
    run_child(cannot_compile, "RAMJET_STANDIN_PLAY=driver_12", "RAMJET_NVRTC=libnvrtc.so.13",
              "WORDS=suits the driver");
}
