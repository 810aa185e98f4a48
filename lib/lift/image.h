/* The objects that the process has loaded: the only memory that is ever read. */
#ifndef LIFT_IMAGE_H
#define LIFT_IMAGE_H

#include <link.h>

#include "lib/core/basics.h"

typedef struct {
    uintptr_t base; /* 0 for a program that is linked at a fixed address. */
    const char *name;
    const Elf64_Phdr *headers;
    size_t header_count;
} Object;

/* A stretch of an object with one kind of content. */
typedef struct {
    Object object;
    uintptr_t begin, end;
    bool writable, executable;
    bool relocated; /* The loader wrote addresses into it, and then made it read-only. */
} Segment;

/* The readable segment that holds the address or, failing that, ends at it. */
bool find_segment(uintptr_t address, Segment *segment);
/* As memcpy and memcmp. A table's end is seldom known, so these pass over the gaps that a sanitizer leaves between
 * constants, and keep out of its sight. */
void read_image(void *to, const void *image, size_t bytes);
bool image_equals(const void *image, const void *copy, size_t bytes);
/* Changes whenever an object is unloaded. */
uint64_t objects_unloaded(void);

/* Whether `slot` is a word in which the loader keeps a symbol's address. That address is what the slot holds or,
 * where binding is lazy, would come to hold; or 0 if that cannot be told. */
bool find_binding(const Object *object, uintptr_t slot, uintptr_t *address);

/* What the object calls the function at that address, which it imports; or NULL. */
const char *imported_name(const Object *object, uintptr_t address);

/* A symbol of "libc.so.6" or "libm.so.6" itself, whatever others define; or 0. `version` may be NULL. */
uintptr_t system_symbol(const char *library, const char *name, const char *version);

#endif
