/* What the stand-in's own tests share: the kernels of test_standin.cu, and a check that a fault ends
 * the process. */
#ifndef TESTS_STANDIN_SAMPLES_H
#define TESTS_STANDIN_SAMPLES_H

#include "tests/harness/harness.h"
#include "tests/standin/standin.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 64, BLOCKS = 40, WORDS = THREADS * BLOCKS, SHARED_BYTES = 4 * THREADS, TEXT_BYTES = 1 << 16 };

static CUmodule module;
static struct {
    uint32_t *words;
    uint64_t *posts;
} arrays;

/* Returns the image, or else the log. */
static inline char *compile(const char *text, int result)
{
    /* Real NVRTCs compile these texts too, with the options that are recorded here. */
    static const char *const options[] = {"--gpu-architecture=sm_90", "--device-int128"};
    Program *program;
    char *output = host_bytes(TEXT_BYTES);
    assert_int_equal(nvrtcCreateProgram(&program, text, "sample.cu", 0, NULL, NULL), 0);
    assert_int_equal(nvrtcCompileProgram(program, COUNT(options), options), result);
    assert_int_equal(result ? nvrtcGetProgramLog(program, output) : nvrtcGetCUBIN(program, output), 0);
    assert_int_equal(nvrtcDestroyProgram(&program), 0);
    return output;
}

static inline char *read_and_close(FILE *file)
{
    char *text = host_bytes(TEXT_BYTES);
    assert_non_null(file);
    assert_in_range(fread(text, 1, TEXT_BYTES, file), 0, TEXT_BYTES - 1);
    fclose(file);
    return text;
}

static inline void *device_bytes(size_t bytes)
{
    CUdeviceptr at;
    assert_int_equal(cuMemAlloc_v2(&at, bytes), 0);
    return (void *)at;
}

static inline void begin(void)
{
    if (!module) {
        CUcontext context;
        assert_int_equal(cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxPushCurrent_v2(context), 0);
        assert_int_equal(cuModuleLoadData(&module, compile(read_and_close(fopen(SAMPLES, "r")), 0)), 0);
    }
    arrays.words = device_bytes(WORDS * sizeof(uint32_t));
    arrays.posts = device_bytes(BLOCKS * sizeof(uint64_t));
    assert_int_equal(cuMemsetD8Async((uintptr_t)arrays.posts, 0, BLOCKS * sizeof(uint64_t), NULL), 0);
}

static inline CUfunction kernel(const char *name)
{
    CUfunction function;
    assert_int_equal(cuModuleGetFunction(&function, module, name), 0);
    return function;
}

static inline CUresult launch(const char *name, unsigned blocks, unsigned shared_bytes, int choice)
{
    return cuLaunchKernel(kernel(name), blocks, 1, 1, THREADS, 1, 1, shared_bytes, NULL,
                          (void *[]){&arrays, &choice}, NULL);
}

static inline uint32_t *fetch_words(void)
{
    uint32_t *words = host_array(uint32_t, WORDS);
    assert_int_equal(cuMemcpyAsync((uintptr_t)words, (uintptr_t)arrays.words, WORDS * sizeof *words, NULL), 0);
    return words;
}

static inline uint32_t *run(const char *name, unsigned blocks, int choice)
{
    assert_int_equal(launch(name, blocks, SHARED_BYTES, choice), 0);
    return fetch_words();
}

static FILE *last_words;

static inline bool in_child(int signal_number)
{
    last_words = tmpfile();
    fflush(NULL);
    standin_outlive_forks();
    const pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(signal_number, SIG_DFL);
        return dup2(fileno(last_words), STDERR_FILENO) >= 0;
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), signal_number);
    rewind(last_words);
    return false;
}

/* In a child process, `action` ends with that signal, after a message that holds each of the strings. */
#define assert_killed(signal_number, action, ...) \
    do { \
        if (in_child(signal_number)) { \
            (void)(action); \
            _exit(0); \
        } \
        assert_words(read_and_close(last_words), __VA_ARGS__); \
    } while (0)
#define assert_caught(action, ...) assert_killed(SIGABRT, action, __VA_ARGS__)

/* ---- Streams and graphs ---- */

enum { GLOBAL = 0, THREAD_LOCAL = 1, RELAXED = CU_STREAM_CAPTURE_MODE_RELAXED };

#define assert_done(call) assert_int_equal(call, 0)

/* Starts with a number of 0 in the first word, for append() to add digits to. */
static inline void begin_number(void)
{
    begin();
    assert_done(cuMemsetD8Async((uintptr_t)arrays.words, 0, sizeof *arrays.words, NULL));
    assert_done(cuCtxSynchronize());
}

/* The digits of the number tell which launches ran, and in what order. */
static inline CUresult append(CUstream stream, int digit)
{
    return cuLaunchKernel(kernel("append_digit"), 1, 1, 1, THREADS, 1, 1, 0, stream, (void *[]){&arrays, &digit},
                          NULL);
}

static inline uint32_t number_after(CUstream stream)
{
    assert_done(cuStreamSynchronize(stream));
    return *fetch_words();
}

static inline CUstream new_stream(unsigned flags)
{
    CUstream stream = NULL;
    assert_done(cuStreamCreate(&stream, flags));
    return stream;
}

static inline CUstream captured_stream(int mode)
{
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    assert_done(cuStreamBeginCapture_v2(stream, mode));
    return stream;
}

static inline CUgraph end_capture(CUstream stream)
{
    CUgraph graph = NULL;
    assert_done(cuStreamEndCapture(stream, &graph));
    return graph;
}

static inline CUgraphExec instantiate(CUgraph graph)
{
    CUgraphExec executable = NULL;
    assert_done(cuGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

static inline uint32_t number_after_launch(CUgraphExec executable)
{
    assert_done(cuGraphLaunch(executable, NULL));
    return number_after(NULL);
}

#endif
