/* Files and child processes. */
#include "tests/standin/internal.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *open_file(const char *folder, const char *name, const char *mode)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, mode);
}

bool read_file(Text *contents, const char *folder, const char *name)
{
    FILE *file = open_file(folder, name, "re");
    if (!file) return false;
    char buffer[4096];
    for (size_t bytes; (bytes = fread(buffer, 1, sizeof buffer, file));) text_append(contents, buffer, bytes);
    fclose(file);
    return true;
}

Header *read_folder(const char *folder, const char *suffix)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    Header *files = zeroed((size_t)(count + 2) * sizeof *files), *next = files;
    for (int k = 0; k < count; k++) {
        const char *name = entries[k]->d_name;
        Text contents = {0};
        if (name[0] != '.' && strlen(name) > strlen(suffix) && !strcmp(strchr(name, 0) - strlen(suffix), suffix) &&
            read_file(&contents, folder, name))
            *next++ = (Header){strdup(name), text_string(&contents)};
        free(entries[k]);
    }
    free((void *)entries);
    return files;
}

void write_file(const char *folder, const char *name, const char *contents)
{
    FILE *file = open_file(folder, name, "we");
    if (!file || fputs(contents, file) < 0 || fclose(file)) die("cannot write %s/%s: %m", folder, name);
}

bool run_script(const char *script, const char *const *arguments)
{
    const char *words[64] = {"sh", "-c", script, "sh"};
    for (size_t k = 0; arguments[k]; k++) words[4 + k] = arguments[k];
    pid_t child;
    int status;
    /* The library compiles with signals blocked, which a shell must not inherit. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    if (posix_spawn(&child, "/bin/sh", NULL, &attributes, (char *const *)words, environ))
        die("cannot start a shell");
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) die("lost a child process: %m");
    return status == 0;
}
