#include "lib/cuda/nvrtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/codegen/translate.h"
#include "lib/core/basics.h"
#include "lib/cuda/driver.h"
#include "lib/cuda/isolation.h"

typedef struct Program *Program;

enum { NVRTC_ERROR_OUT_OF_MEMORY = 1, NVRTC_ERROR_INVALID_OPTION = 5, NVRTC_ERROR_COMPILATION = 6 };

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(int, version, nvrtcVersion, (int *major, int *minor)) \
    X(const char *, error_string, nvrtcGetErrorString, (int result)) \
    X(int, create, nvrtcCreateProgram, (Program *program, const char *text, const char *name, int header_count, \
                                        const char *const *header_texts, const char *const *header_names)) \
    X(int, compile, nvrtcCompileProgram, (Program program, int option_count, const char *const *options)) \
    X(int, log_size, nvrtcGetProgramLogSize, (Program program, size_t *bytes)) \
    X(int, log, nvrtcGetProgramLog, (Program program, char *log)) \
    X(int, cubin_size, nvrtcGetCUBINSize, (Program program, size_t *bytes)) \
    X(int, cubin, nvrtcGetCUBIN, (Program program, char *cubin)) \
    X(int, destroy, nvrtcDestroyProgram, (Program *program))
// clang-format on

static struct {
#define NVRTC_MEMBER(Result, member, symbol, parameters) Result(*member) parameters;
    NVRTC_FUNCTIONS(NVRTC_MEMBER)
    atomic_int number; /* 0 until it is loaded. */
} nvrtc;

/* ---- Loading ---- */

/* NVRTC asks for this library by name, which fails from a folder off the loader's path unless it is already in. */
static void load_builtins(const char *path, int major, int minor)
{
    const char *slash = strrchr(path, '/');
    char builtins[PATH_MAX];
    if (!slash) return;
    snprintf(builtins, sizeof builtins, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - path), path, major, minor);
    dlopen(builtins, RTLD_LAZY);
}

/* A cubin needs a driver of its compiler's major version, or a later one. */
static bool suits_driver(int major)
{
    int version = 0;
    return !driver_is_loaded() || driver.version(&version) || major <= version / 1000;
}

/* One that does not suit stays loaded, as NVRTC leaks when it is closed. */
static bool load_from(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (!library) return false;
    bool all = true;
#define FIND_SYMBOL(Result, member, symbol, parameters) \
    all &= (*(void **)&nvrtc.member = dlsym(library, #symbol)) != NULL;
    NVRTC_FUNCTIONS(FIND_SYMBOL)
    int major = 0, minor = 0;
    if (!all || nvrtc.version(&major, &minor) || !suits_driver(major)) return false;
    load_builtins(path, major, minor);
    nvrtc.number = 10 * major + minor;
    return true;
}

static void load(void)
{
    static const char *const places[] = {"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so.13",
                                         "/usr/local/cuda/lib64/libnvrtc.so.12"};
    const char *chosen = secure_getenv("RAMJET_NVRTC");
    if (chosen && *chosen)
        load_from(chosen);
    else
        for (size_t k = 0; k < COUNT_OF(places) && !load_from(places[k]); k++) continue;
}

int nvrtc_version(Fault *fault)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!nvrtc.number)
        fault_set(fault, RJ_ERROR_UNAVAILABLE,
                  "a kernel must be compiled, and no NVRTC that suits the driver was found; install the CUDA "
                  "Toolkit's libnvrtc.so.12 or .13, or set RAMJET_NVRTC to its path");
    return nvrtc.number;
}

int nvrtc_version_if_loaded(void)
{
    return nvrtc.number;
}

const char *nvrtc_path(void)
{
    Dl_info place;
    return nvrtc.number && dladdr(*(void **)&nvrtc.version, &place) ? place.dli_fname : NULL;
}

/* ---- Compiling ---- */

/* From 12.9 on NVRTC keeps a cache of its own, and starts the driver for it, unless the last option stops it. */
#define OPTIONS \
    "-std=c++17", "--fmad=false", "--device-as-default-execution-space", "--device-int128", "--disable-warnings", \
        "--modify-stack-limit=false", "--no-cache"

/* Where a function stands in its program changes only messages, so a kernel outlasts edits around it. */
static Hash hash_without_line_marks(Hash hash, const char *text)
{
    for (const char *mark; (mark = strstr(text, "\n#line ")); text = strchrnul(mark + 1, '\n'))
        hash = hash_on(hash, text, (size_t)(mark - text));
    return hash_on(hash, text, strlen(text));
}

/* Adds the text and, once each, the kernel files that it may include. */
static void hash_with_includes(Hash *hash, const char *text, bool *seen)
{
    static const char directive[] = "#include \"";
    *hash = hash_without_line_marks(*hash, text);
    for (const char *name = text; (name = strstr(name, directive));) {
        name += strlen(directive);
        for (int k = 0; k < kernel_file_count; k++)
            if (!seen[k] && strncmp(name, kernel_file_names[k], strlen(kernel_file_names[k])) == 0)
                seen[k] = true, hash_with_includes(hash, kernel_file_texts[k], seen);
    }
}

Hash nvrtc_fingerprint(const char *text, int architecture)
{
    static const char options[][48] = {OPTIONS};
    bool seen[MAX_KERNEL_FILES] = {false};
    Hash hash = hash_on(hash_bytes(options, sizeof options), &architecture, sizeof architecture);
    hash_with_includes(&hash, text, seen);
    return hash;
}

typedef struct {
    Text *cubin;
    const char *text;
    int architecture;
    Fault *fault;
} Compilation;

/* Reads the log or the cubin. */
static int fetch(Text *to, Program program, int (*size_of)(Program, size_t *), int (*get)(Program, char *))
{
    size_t size = 0;
    int result = size_of(program, &size);
    char *bytes = result ? NULL : malloc(size + 1);
    if (!bytes) return result ? result : NVRTC_ERROR_OUT_OF_MEMORY;
    result = get(program, bytes);
    if (!result) text_append(to, bytes, size);
    free(bytes);
    return to->failed ? NVRTC_ERROR_OUT_OF_MEMORY : result;
}

static void explain(const Compilation *c, Program program, int result)
{
    Text log = {0};
    if (result == NVRTC_ERROR_OUT_OF_MEMORY)
        fault_out_of_memory(c->fault);
    else if (result == NVRTC_ERROR_INVALID_OPTION)
        fault_set(c->fault, RJ_ERROR_UNAVAILABLE,
                  "NVRTC %d.%d cannot compile for sm_%d; install a newer CUDA Toolkit", nvrtc.number / 10,
                  nvrtc.number % 10, c->architecture);
    else if (result == NVRTC_ERROR_COMPILATION && !fetch(&log, program, nvrtc.log_size, nvrtc.log))
        explain_compile_log(text_string(&log), c->fault);
    else
        fault_set(c->fault, RJ_ERROR_COMPILE, "NVRTC failed with %s; check its installation",
                  nvrtc.error_string(result));
    text_free(&log);
}

static void compile(void *compilation)
{
    const Compilation *c = compilation;
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d", c->architecture);
    const char *const options[] = {architecture, OPTIONS};
    Program program = NULL;
    int result =
        nvrtc.create(&program, c->text, "generated", kernel_file_count, kernel_file_texts, kernel_file_names);
    if (!result) result = nvrtc.compile(program, (int)COUNT_OF(options) - (nvrtc.number < 129), options);
    if (!result) result = fetch(c->cubin, program, nvrtc.cubin_size, nvrtc.cubin);
    if (result) explain(c, program, result);
    if (program) nvrtc.destroy(&program);
}

bool nvrtc_compile(Text *cubin, const char *text, int architecture, Fault *fault)
{
    return nvrtc_version(fault) && run_isolated(compile, &(Compilation){cubin, text, architecture, fault}, fault) &&
           !fault->status;
}
