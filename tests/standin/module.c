/* Modules. A real cubin of the precompiled table is known by its bytes, and its text runs in its place. */
#include "tests/standin/internal.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUmod_st {
    void *library;
    CUfunction functions;
    char folder[PATH_MAX];
    CUmodule older;
};

/* A reset leaves them here, so that the launch of a dead kernel shows. */
static CUmodule modules;
/* The functions of unloaded modules are kept too, since a graph may still hold one. */
static CUfunction unloaded;

static bool starts_with(const char *image, const Text *prefix)
{
    /* The image's length is unknown, so nothing may be read past the first difference. */
    size_t same = 0;
    while (same < prefix->length && image[same] == prefix->bytes[same])
        same++;
    return same && same == prefix->length;
}

/* NAME.cubin and NAME.sm_90.cubin both come from NAME.cu. */
static bool read_text_of_cubin(Text *text, const char *image)
{
    glob_t cubins = {0};
    glob(TABLE_FOLDER "/*.cubin", 0, NULL, &cubins);
    bool found = false;
    for (size_t k = 0; k < cubins.gl_pathc && !found; k++) {
        char *name = strrchr(cubins.gl_pathv[k], '/') + 1;
        Text cubin = {0};
        if (read_file(&cubin, TABLE_FOLDER, name) && starts_with(image, &cubin)) {
            memcpy(strchr(name, '.'), ".cu", sizeof ".cu");
            found = read_file(text, TABLE_FOLDER, name);
        }
        text_free(&cubin);
    }
    globfree(&cubins);
    return found;
}

static void compile_precompiled(Text *result, const char *image)
{
    static const Header *headers;
    if (!headers)
        headers = read_folder(SOURCE_ROOT "/lib/cuda/kernels");
    size_t count = 0;
    while (headers[count].name)
        count++;
    Text text = {0};
    if (!read_text_of_cubin(&text, image))
        die("a cubin is none of those in " TABLE_FOLDER);
    if (!standin_compile(text.bytes, headers, count, device.architecture, result))
        die("a precompiled kernel does not compile here:\n%s", text_string(result));
    text_free(&text);
}

static bool sets_conditionals(const char *folder)
{
    static const char symbol[] = "standin_set_conditional";
    Text library = {0};
    const bool found =
        read_file(&library, folder, "kernel.so") && memmem(library.bytes, library.length, symbol, sizeof symbol);
    text_free(&library);
    return found;
}

static CUresult load(CUmodule *loaded, const char *image)
{
    if (strncmp(image, IMAGE_PREFIX, strlen(IMAGE_PREFIX)) != 0)
        return INVALID_IMAGE;
    const char *folder = image + strlen(IMAGE_PREFIX);
    if (!has_conditionals() && sets_conditionals(folder))
        return NOT_FOUND;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/kernel.so", folder);
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        die("cannot load a kernel: %s", dlerror());
    *loaded = zeroed(sizeof **loaded);
    (*loaded)->library = library;
    snprintf((*loaded)->folder, sizeof(*loaded)->folder, "%s", folder);
    (*loaded)->older = modules;
    modules = *loaded;
    standin_held.modules++;
    return 0;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    FALLIBLE;
    if (strncmp(image, "\177ELF", 4) != 0)
        return load(module, image);
    if (is_playing("picky_driver"))
        return INVALID_IMAGE;
    if (is_playing("cuda_12"))
        die("a driver for CUDA 12 is given a cubin of the table");
    Text compiled = {0};
    compile_precompiled(&compiled, image);
    const CUresult result = load(module, text_string(&compiled));
    text_free(&compiled);
    return result;
}

CUresult cuModuleUnload(CUmodule module)
{
    IN_CONTEXT;
    queue_drain();
    for (CUfunction function = module->functions, next; function; function = next) {
        next = function->next;
        *function = (struct CUfunc_st){.next = unloaded};
        unloaded = function;
    }
    CUmodule *link = &modules;
    while (*link != module)
        link = &(*link)->older;
    *link = module->older;
    dlclose(module->library);
    free(module);
    standin_held.modules--;
    return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    FALLIBLE;
    char symbol[256];
    snprintf(symbol, sizeof symbol, "standin_entry_%s", name);
    const EntryPoint *entry = dlsym(module->library, symbol);
    if (!entry)
        return NOT_FOUND;
    for (*function = module->functions; *function; *function = (*function)->next)
        if ((*function)->entry == entry)
            return 0;
    *function = zeroed(sizeof **function);
    **function = (struct CUfunc_st){entry, module->folder, DEFAULT_SHARED_BYTES, module->functions, primary_id};
    module->functions = *function;
    return 0;
}

CUresult cuFuncSetAttribute(CUfunction function, int attribute, int value)
{
    FALLIBLE;
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return 0;
    if (value < 0 || value > device.most_shared_bytes)
        return INVALID_VALUE;
    function->most_shared_bytes = value;
    return 0;
}
