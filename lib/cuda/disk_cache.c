/* The cache holds code that will run. So its folder and entries must be the user's own, with nobody else able to
 * write them; every access goes through the descriptor that was checked; an entry carries a checksum; and it
 * appears by rename, whole or not at all. */
#include "lib/cuda/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_CAP = 256 << 20, MAX_ENTRY_BYTES = 64 << 20, KEY_DIGITS = 32 };

/* The cubin follows. */
typedef struct {
    Hash checksum; /* Of the rest of the file. */
    Hash key;
    uint64_t nvrtc_version;
} Preamble;

typedef struct {
    char text[KEY_DIGITS + 32];
} Name;

static Name name_of(Hash key, const char *ending)
{
    Name name;
    snprintf(name.text, sizeof name.text, "%016llx%016llx%s", (unsigned long long)key.high,
             (unsigned long long)key.low, ending);
    return name;
}

/* ---- The folder ---- */

static bool find_folder(char *path)
{
    const char *chosen = secure_getenv("RAMJET_CACHE_DIR"), *caches = secure_getenv("XDG_CACHE_HOME"),
               *home = secure_getenv("HOME");
    int length = 0;
    if (chosen)
        length = snprintf(path, PATH_MAX, "%s", chosen);
    else if (caches && *caches == '/')
        length = snprintf(path, PATH_MAX, "%s/ramjet", caches);
    else if (home && *home == '/')
        length = snprintf(path, PATH_MAX, "%s/.cache/ramjet", home);
    return length > 0 && length < PATH_MAX;
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

/* Closes a file that somebody else could have written, and returns -1. */
static int if_trusted(int file, struct stat *status)
{
    if (file < 0 ||
        (!fstat(file, status) && status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH))))
        return file;
    close(file);
    return -1;
}

static int open_folder(bool create)
{
    char path[PATH_MAX];
    struct stat status;
    if (!find_folder(path)) return -1;
    if (create) make_folders(path);
    return if_trusted(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), &status);
}

/* ---- Reading ---- */

static Hash checksum_of(const char *entry, size_t bytes)
{
    return hash_bytes(entry + sizeof(Hash), bytes - sizeof(Hash));
}

static int read_entry(int file, size_t bytes, Hash key, Text *cubin)
{
    char *entry = bytes > sizeof(Preamble) && bytes <= MAX_ENTRY_BYTES ? malloc(bytes) : NULL;
    if (!entry) return 0;
    const Preamble *preamble = (const void *)entry;
    const bool sound = read(file, entry, bytes) == (ssize_t)bytes && hashes_equal(preamble->key, key) &&
                       hashes_equal(preamble->checksum, checksum_of(entry, bytes));
    if (sound) text_append(cubin, entry + sizeof *preamble, bytes - sizeof *preamble);
    const int version = sound && !cubin->failed ? (int)preamble->nvrtc_version : 0;
    free(entry);
    return version;
}

int disk_cache_read(Hash key, Text *cubin)
{
    struct stat status;
    const int folder = open_folder(false);
    if (folder < 0) return 0;
    const int file = if_trusted(
        openat(folder, name_of(key, ".kernel").text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), &status);
    close(folder);
    if (file < 0) return 0;
    const int version = S_ISREG(status.st_mode) ? read_entry(file, (size_t)status.st_size, key, cubin) : 0;
    if (version) futimens(file, NULL);
    close(file);
    return version;
}

/* ---- Keeping to the cap ---- */

typedef struct {
    struct timespec used;
    size_t bytes;
    Name name;
} Listed;

static size_t cap(void)
{
    const char *chosen = secure_getenv("RAMJET_CACHE_BYTES");
    char *end = NULL;
    const size_t bytes = chosen && *chosen >= '0' && *chosen <= '9' ? strtoull(chosen, &end, 10) : 0;
    return end && !*end ? bytes : DEFAULT_CAP;
}

/* The folder may hold the user's other files too. What a killed writer left behind counts as an entry. */
static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           strncmp(name + KEY_DIGITS, ".kernel", strlen(".kernel")) == 0 && strlen(name) < sizeof(Name);
}

static int newest_first(const void *a, const void *b)
{
    const struct timespec x = ((const Listed *)a)->used, y = ((const Listed *)b)->used;
    return x.tv_sec != y.tv_sec ? (x.tv_sec < y.tv_sec) - (x.tv_sec > y.tv_sec)
                                : (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

static void drop_least_recently_used(DIR *folder)
{
    Text list = {0};
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!is_ours(entry->d_name) || fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        Listed listed = {.used = status.st_mtim, .bytes = (size_t)status.st_size};
        memcpy(listed.name.text, entry->d_name, strlen(entry->d_name) + 1);
        text_append(&list, (const char *)&listed, sizeof listed);
    }
    Listed *entries = (void *)list.bytes;
    const size_t count = list.length / sizeof *entries, most = cap();
    if (count) qsort(entries, count, sizeof *entries, newest_first);
    for (size_t k = 0, bytes = 0; k < count; k++)
        if ((bytes += entries[k].bytes) > most) unlinkat(dirfd(folder), entries[k].name.text, 0);
    text_free(&list);
}

/* ---- Writing ---- */

/* Writing past this limit would end the process with SIGXFSZ. */
static bool may_write(size_t bytes)
{
    struct rlimit limit;
    return bytes <= MAX_ENTRY_BYTES && !getrlimit(RLIMIT_FSIZE, &limit) && bytes <= limit.rlim_cur;
}

static void write_entry(int folder, Hash key, const Text *entry)
{
    char ending[24];
    snprintf(ending, sizeof ending, ".kernel.%d", (int)gettid());
    const Name part = name_of(key, ending);
    const int file = openat(folder, part.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return;
    const bool written = write(file, entry->bytes, entry->length) == (ssize_t)entry->length;
    if (close(file) || !written || renameat(folder, part.text, folder, name_of(key, ".kernel").text))
        unlinkat(folder, part.text, 0);
}

void disk_cache_write(Hash key, const Text *cubin, int nvrtc_version)
{
    Text entry = {0};
    text_append(&entry, (const char *)&(Preamble){.key = key, .nvrtc_version = (uint64_t)nvrtc_version},
                sizeof(Preamble));
    text_append(&entry, cubin->bytes, cubin->length);
    const int folder = !entry.failed && may_write(entry.length) ? open_folder(true) : -1;
    if (folder >= 0) {
        ((Preamble *)(void *)entry.bytes)->checksum = checksum_of(entry.bytes, entry.length);
        write_entry(folder, key, &entry);
        DIR *listing = fdopendir(folder);
        if (listing) drop_least_recently_used(listing);
        listing ? closedir(listing) : close(folder);
    }
    text_free(&entry);
}
