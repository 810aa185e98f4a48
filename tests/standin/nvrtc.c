/* The stand-in for NVRTC. */
#include "tests/standin/internal.h"

#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NVRTC_OUT_OF_MEMORY = 1, NVRTC_INVALID_OPTION = 5, NVRTC_COMPILATION = 6 };

struct Program {
    char *text;
    Text log, image;
    size_t header_count;
    Header headers[];
};

/* The version keys the library's disk cache, where an image must never pass for a real cubin or a newer image. */
int nvrtcVersion(int *major, int *minor)
{
    *major = 13, *minor = 100 + (int)(standin_compiler_version() % 900);
    return 0;
}

const char *nvrtcGetErrorString(int result)
{
    switch (result) {
    case NVRTC_OUT_OF_MEMORY: return "NVRTC_ERROR_OUT_OF_MEMORY";
    case NVRTC_INVALID_OPTION: return "NVRTC_ERROR_INVALID_OPTION";
    case NVRTC_COMPILATION: return "NVRTC_ERROR_COMPILATION";
    default: return "NVRTC_SUCCESS";
    }
}

int nvrtcCreateProgram(Program **program, const char *text, const char *name, int header_count,
                       const char *const *header_texts, const char *const *header_names)
{
    (void)name;
    if (standin_failure(__func__)) return NVRTC_OUT_OF_MEMORY;
    Program *made = *program = calloc(1, sizeof *made + (size_t)header_count * sizeof(Header));
    if (!made) return NVRTC_OUT_OF_MEMORY;
    made->text = strdup(text);
    made->header_count = (size_t)header_count;
    for (int k = 0; k < header_count; k++)
        made->headers[k] = (Header){strdup(header_names[k]), strdup(header_texts[k])};
    LOCKED;
    standin_held.programs++;
    return 0;
}

/* The compiler's "file:3:7: error: why" is NVRTC's "file(3): error: why". */
static void append_as_nvrtc_would(Text *log, const char *messages)
{
    regex_t place;
    regmatch_t match[3];
    if (regcomp(&place, ":([0-9]+)(:[0-9]+)?: ", REG_EXTENDED)) abort();
    for (; !regexec(&place, messages, 3, match, 0); messages += match[0].rm_eo)
        text_print(log, "%.*s(%ld): ", (int)match[0].rm_so, messages, strtol(messages + match[1].rm_so, NULL, 10));
    text_add(log, messages);
    regfree(&place);
}

static int architecture_of(int option_count, const char *const *options)
{
    static const char option[] = "--gpu-architecture=sm_";
    for (int k = 0; k < option_count; k++)
        if (!strncmp(options[k], option, strlen(option))) return (int)strtol(options[k] + strlen(option), NULL, 10);
    return 0;
}

/* Like the real one, it takes over two signals, and does not outlive the exit handlers that it adds as it first
 * compiles.
 */
static bool destroyed;

static void destroy(void)
{
    LOCKED;
    if (standin_held.programs) abort();
    destroyed = true;
}

static void begin_compilation(void)
{
    LOCKED;
    static bool constructed;
    if (destroyed) abort();
    if (!constructed && is_playing("fragile_nvrtc")) constructed = !atexit(destroy);
    signal(SIGINT, SIG_DFL), signal(SIGTERM, SIG_DFL);
}

int nvrtcCompileProgram(Program *program, int option_count, const char *const *options)
{
    if (standin_failure(__func__)) return NVRTC_OUT_OF_MEMORY;
    const int architecture = architecture_of(option_count, options);
    if (!architecture || is_playing("old_nvrtc")) return NVRTC_INVALID_OPTION;
    begin_compilation();
    /* A kernel from the cache would leave no time to exit in. */
    if (is_playing("fragile_nvrtc")) usleep(300000);
    if (standin_compile(program->text, program->headers, program->header_count, architecture, &program->image)) {
        standin_record(program->text, option_count, options);
        return 0;
    }
    append_as_nvrtc_would(&program->log, text_string(&program->image));
    text_free(&program->image);
    return NVRTC_COMPILATION;
}

int nvrtcGetProgramLogSize(Program *program, size_t *bytes)
{
    *bytes = program->log.length + 1;
    return 0;
}

int nvrtcGetProgramLog(Program *program, char *log)
{
    memcpy(log, text_string(&program->log), program->log.length + 1);
    return 0;
}

int nvrtcGetCUBINSize(Program *program, size_t *bytes)
{
    *bytes = program->image.length + 1;
    return 0;
}

int nvrtcGetCUBIN(Program *program, char *cubin)
{
    memcpy(cubin, text_string(&program->image), program->image.length + 1);
    return 0;
}

int nvrtcDestroyProgram(Program **program)
{
    Program *gone = *program;
    for (size_t k = 0; k < gone->header_count; k++)
        free((void *)gone->headers[k].name), free((void *)gone->headers[k].text);
    text_free(&gone->log), text_free(&gone->image);
    free(gone->text), free(gone);
    *program = NULL;
    LOCKED;
    standin_held.programs--;
    return 0;
}
