#include "benchmarks/linked_data.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "benchmarks/platform.h"

enum { OBJECT_ALIGNMENT = 16, SHORTEST_WORD = 3, WORD_LENGTHS = 10, LONGEST_TEXT = 128 };

#define COMMON_PREFIX "/usr/share/doc/packages/examples/source/library/"

typedef struct {
    char name[24];
    int32_t age, id;
    double salary;
    void *manager;
} Employee;

static struct {
    LinkedKind kind;
    size_t count;
    void *elements;
    char *heap; /* NULL if the objects are malloc'ed. */
    size_t heap_bytes;
} made;

static float *heights;

/* ---- Comparators ---- */

static int by_string(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int by_age_and_salary(const void *left, const void *right)
{
    const Employee *a = *(Employee *const *)left;
    const Employee *b = *(Employee *const *)right;
    if (a->age != b->age)
        return a->age - b->age;
    return (a->salary > b->salary) - (a->salary < b->salary);
}

static int by_height(const void *left, const void *right)
{
    const float a = heights[*(const int32_t *)left];
    const float b = heights[*(const int32_t *)right];
    return (a > b) - (a < b);
}

/* ---- Objects ---- */

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory)
        return memory;
    perror("malloc");
    exit(EXIT_FAILURE);
}

static void *place_object(size_t i, const void *object, size_t bytes)
{
    const size_t spacing = made.heap_bytes / made.count / OBJECT_ALIGNMENT * OBJECT_ALIGNMENT;
    return memcpy(made.heap ? made.heap + i * spacing : allocate(bytes), object, bytes);
}

/* Returns its end. One number has enough bits for the length and for every letter. */
static char *spell_word(char *to, uint64_t bits)
{
    const size_t length = SHORTEST_WORD + bits % WORD_LENGTHS;
    bits /= WORD_LENGTHS;
    for (size_t k = 0; k < length; k++, bits /= 26)
        *to++ = (char)('a' + bits % 26);
    *to = '\0';
    return to;
}

static void *make_object(size_t i)
{
    const uint64_t bits = scramble(i);
    if (made.kind == LINKED_STRUCTS) {
        Employee employee = {.age = (int32_t)(18 + bits % 50), .id = (int32_t)i, .salary = (double)(bits >> 40)};
        spell_word(employee.name, scramble(bits));
        return place_object(i, &employee, sizeof employee);
    }

    /* A path has two words after its prefix, and then a suffix. */
    char text[LONGEST_TEXT];
    if (made.kind == LINKED_WORDS) {
        spell_word(text, bits);
    } else {
        char *end = spell_word(stpcpy(text, COMMON_PREFIX), bits);
        stpcpy(spell_word(stpcpy(end, "/"), scramble(bits)), ".txt");
    }
    return place_object(i, text, strlen(text) + 1);
}

/* ---- Sets ---- */

static LinkedData make_indices(void)
{
    const size_t step = made.heap ? made.heap_bytes / sizeof(float) / made.count : 1;
    const size_t widest_step = INT32_MAX / made.count;
    int32_t *indices = allocate(made.count * sizeof *indices);
    heights = made.heap ? (void *)made.heap : allocate(made.count * sizeof *heights);
    for (size_t i = 0; i < made.count; i++) {
        indices[i] = (int32_t)(i * (step < widest_step ? step : widest_step));
        heights[indices[i]] = (float)(scramble(i) >> 40);
    }
    made.elements = indices;
    return (LinkedData){indices, made.count, sizeof *indices, by_height};
}

static LinkedData make_pointers(void)
{
    void **pointers = allocate(made.count * sizeof *pointers);
    for (size_t i = 0; i < made.count; i++)
        pointers[i] = make_object(i);
    made.elements = (void *)pointers;
    return (LinkedData){made.elements, made.count, sizeof *pointers,
                        made.kind == LINKED_STRUCTS ? by_age_and_salary : by_string};
}

LinkedData linked_data_make(LinkedKind kind, size_t count, size_t heap_bytes)
{
    void *heap =
        heap_bytes ? mmap(NULL, heap_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : NULL;
    if (heap == MAP_FAILED)
        return (LinkedData){0};
    made.kind = kind;
    made.count = count;
    made.heap = heap;
    made.heap_bytes = heap_bytes;
    return kind == LINKED_INDICES ? make_indices() : make_pointers();
}

void linked_data_free(void)
{
    if (made.heap) {
        munmap(made.heap, made.heap_bytes);
    } else if (made.kind == LINKED_INDICES) {
        free(heights);
    } else {
        for (size_t i = 0; i < made.count; i++)
            free(((void **)made.elements)[i]);
    }
    free(made.elements);
    memset(&made, 0, sizeof made);
}
