#include "lib/core/call_key.h"

#include <string.h>

enum { BUFFER_SHIFT = 32 };

static inline RootHead shape_of(uint64_t head)
{
    RootHead shape;
    memcpy(&shape, &head, sizeof shape);
    return shape;
}

static inline NodeKind kind_of(uint64_t head)
{
    const RootHead shape = shape_of(head);
    return shape.kind;
}

static inline rj_type type_of_bits(uint64_t bits)
{
    rj_type type;
    memcpy(&type, &bits, sizeof type);
    return type;
}

/* Nothing asks a record for a number's alignment. */
static inline uint64_t number_bits(uint32_t kind)
{
    return kind | (uint64_t)number_type(kind)->size << 8 * offsetof(rj_type, size);
}

/* ---- From arguments to records. Every call does this, so it is kept short. ---- */

static inline char *take_address(Record *record)
{
    const rj_type type = type_of_bits(record->type);
    const uint64_t address = record->words[0];
    const uint64_t alignment = type.kind == RJ_BYTES ? type.alignment : type.size;
    const uint64_t misalignment = address & (alignment - 1);
    record->words[0] = address ? misalignment : NULL_ARRAY;
    return (char *)(address - misalignment);
}

static inline char *take_value(Record *record, uint64_t *value)
{
    for (size_t k = 0; k < NODE_WORDS; k++) {
        value[k] = record->words[k];
        record->words[k] = 0;
    }
    /* Any nonzero byte is a true bool. */
    if (type_of_bits(record->type).kind == RJ_BOOL)
        value[0] = value[0] != 0;
    return (char *)value;
}

/* Returns what follows the record in its descriptor. A long constant's value stands at `rest`. */
__attribute__((always_inline)) static inline const uint8_t *add_record(CallKey *key, Record record,
                                                                       const uint8_t *rest)
{
    const NodeKind kind = kind_of(record.head);
    const size_t size = type_of_bits(record.type).size;
    if (kind == NODE_ARRAY || kind == NODE_CONSTANT) {
        const size_t buffer = key->base_count++;
        record.head |= (uint64_t)buffer << BUFFER_SHIFT;
        if (kind == NODE_ARRAY) {
            key->bases[buffer] = take_address(&record);
        } else if (is_long_constant(kind, size)) {
            key->bases[buffer] = (char *)rest;
            rest += size;
        } else {
            key->bases[buffer] = take_value(&record, key->values[buffer]);
        }
    }
    key_add_record(key, record.head, record.type, record.words);
    return rest;
}

/* A load that ends with the word stays within the descriptor. */
static inline uint64_t unpack_word(const uint8_t **at, unsigned length)
{
    if (!length)
        return 0;
    uint64_t word = 0;
    *at += length;
    memcpy(&word, *at - sizeof word, sizeof word);
    return word >> (0 - 8 * length) % 64;
}

static inline Record unpack_record(const uint8_t **at)
{
    uint32_t bits = 0;
    PackedHead head;
    memcpy(&bits, *at, sizeof bits);
    memcpy(&head, &bits, sizeof head);
    *at += sizeof head;

    Record record = {.head = shape_in(bits)};
    if (head.type >= KIND_COUNT) {
        const uint32_t size = (uint32_t)unpack_word(at, PACKED_SIZE_BYTES);
        record.type = type_bits((rj_type){RJ_BYTES, (uint16_t)(1U << (head.type - KIND_COUNT)), size});
    } else {
        record.type = number_bits(head.type);
    }
    for (size_t k = 0; k < NODE_WORDS; k++)
        record.words[k] = unpack_word(at, head.lengths >> 4 * k & 15);
    return record;
}

__attribute__((always_inline)) static inline void add_root(CallKey *key, const Descriptor *root)
{
    const uint64_t *words = root->words;
    add_record(key,
               (Record){shape_in(head_bits(root->head)), type_bits(root->type), {words[0], words[1], words[2]}},
               (const uint8_t *)root->packed);
}

/* Not inlined, so that a lone root saves no registers. A root with children is no constant. */
__attribute__((noinline)) static void add_tree(CallKey *key, const Descriptor *root)
{
    const uint8_t *at = (const uint8_t *)root->packed;
    const uint8_t *const end = at + root->head.used;
    while (at < end) {
        const Record record = unpack_record(&at);
        at = add_record(key, record, at);
    }
    add_root(key, root);
}

void key_add_descriptor(CallKey *key, const void *descriptor, bool is_functor)
{
    const Descriptor *root = descriptor;
    Flaw flaw = flaw_of(root);
    if (!flaw && (root->head.kind >= FIRST_FUNCTOR_NODE) != is_functor)
        flaw = FLAW_UNMADE;
    if (flaw)
        key_add_record(key, NODE_FLAWED, 0, (const uint64_t[NODE_WORDS]){flaw});
    else if (root->head.children)
        add_tree(key, root);
    else
        add_root(key, root);
}

void key_add_scalar(CallKey *key, rj_kind kind, void *address)
{
    const uint64_t stride = word_from_signed(number_type(kind)->size);
    add_record(key, (Record){NODE_ARRAY, number_bits(kind), {(uintptr_t)address, 1, stride}}, NULL);
}

/* ---- From records to nodes ---- */

static const struct {
    rj_status status;
    const char *message;
} flaws[FLAW_COUNT] = {
    [FLAW_UNMADE] = {RJ_ERROR_ARGUMENT, "it, or a part of it, was not made by a Ramjet constructor; initialise it"},
    [FLAW_TOO_LARGE] = {RJ_ERROR_LIMIT, "it is past the limit of 24 constructors and 128 bytes of constants; "
                                        "nest less, or put a large value in an array and bind that"},
    [FLAW_TOO_MANY] = {RJ_ERROR_LIMIT,
                       "a zip or list has more than 16 members; put some of them in an array of structs"},
    [FLAW_NULL_POINTER] = {RJ_ERROR_ARGUMENT, "a constant or a list is a null pointer; pass its address"},
    [FLAW_EMPTY_LIST] = {RJ_ERROR_ARGUMENT, "a zip or list has no members; give it at least one"},
    [FLAW_BAD_TYPE] = {RJ_ERROR_TYPE, "an element type is void or not valid; make it with rj_type_of"},
    [FLAW_HUGE_TYPE] = {RJ_ERROR_LIMIT, "an element is larger than 1 MiB; work on indices to it instead"},
};

void begin_opening(Call *call, Buffers *buffers, const CallKey *key)
{
    *buffers = (Buffers){key->base_count, key->base_count, NEW(call, Buffer, key->base_count), NULL, BOTH_SIDES, 0};
    call->buffers = buffers;
    call->bases = key->bases;
    call->prerequisites = NULL;
    call->counts = NULL;
    call->condition = NULL;
}

static Node *refuse(Call *call, Flaw flaw, const char *argument)
{
    return call_fail(call, flaws[flaw].status, argument, "%s", flaws[flaw].message);
}

static void attach_buffer(Call *call, Node *node, const Record *record)
{
    const size_t index = record->head >> BUFFER_SHIFT;
    node->buffer = &call->buffers->arguments[index];
    if (node->kind == NODE_CONSTANT) {
        *node->buffer = (Buffer){BUFFER_CONSTANT, .index = index, .bytes = type_of_bits(record->type).size};
        return;
    }
    *node->buffer = (Buffer){BUFFER_ARRAY, .is_null = record->words[0] == NULL_ARRAY, .index = index};
    if (node->buffer->is_null)
        node->words[0] = 0;
}

static Node *node_of(Call *call, const Record *record, const char *argument, Node *const *children, size_t count)
{
    Node *node = node_new(call, kind_of(record->head), argument, children, count);
    if (!node)
        return NULL;
    node->read_only = shape_of(record->head).read_only;
    if (type_of_bits(record->type).kind != RJ_VOID)
        node->type = type_from(call, type_of_bits(record->type));
    memcpy(node->words, record->words, sizeof node->words);
    if (node->kind == NODE_ARRAY || node->kind == NODE_CONSTANT)
        attach_buffer(call, node, record);
    return node;
}

Node *tree_of(Call *call, const Record *records, size_t count, const char *argument)
{
    if (kind_of(records->head) == NODE_FLAWED)
        return refuse(call, (Flaw)records->words[0], argument);

    /* Each node takes the place of its children, on top of a stack. */
    Node *stack[1 + PACKED_CAPACITY / sizeof(PackedHead)];
    size_t depth = 0;
    for (const Record *record = records; record < records + count && !call_failed(call); record++) {
        const size_t children = shape_of(record->head).children;
        if (children > depth)
            return refuse(call, FLAW_UNMADE, argument);
        depth -= children;
        stack[depth] = node_of(call, record, argument, stack + depth, children);
        depth++;
    }
    if (call_failed(call))
        return NULL;
    return depth == 1 ? stack[0] : refuse(call, FLAW_UNMADE, argument);
}

Node *decode_alone(Call *call, Buffers *buffers, const void *descriptor, bool is_functor, const char *argument)
{
    CallKey key;
    if (!key_begin(&key, call, most_records_in(descriptor)))
        return NULL;
    key_add_descriptor(&key, descriptor, is_functor);
    if (buffers)
        begin_opening(call, buffers, &key);
    return tree_of(call, key.records, key.count, argument);
}

/* ---- From records back to an argument ---- */

static rj_functor descriptor_of(const Record *record, char *const *bases, const rj_functor *children)
{
    const RootHead shape = shape_of(record->head);
    const rj_type type = type_of_bits(record->type);
    Draft draft = {shape.kind,
                   shape.read_only,
                   type.kind == RJ_VOID ? NULL : &type,
                   .has_list = shape.children,
                   .list = children,
                   .list_count = shape.children};
    memcpy(draft.words, record->words, sizeof draft.words);

    /* What add_record took out. */
    if (shape.kind == NODE_ARRAY)
        draft.words[0] =
            draft.words[0] == NULL_ARRAY ? 0 : draft.words[0] + (uintptr_t)bases[record->head >> BUFFER_SHIFT];
    if (shape.kind == NODE_CONSTANT)
        draft.value = bases[record->head >> BUFFER_SHIFT];
    return describe_functor(&draft);
}

const rj_functor *last_functor_of(Call *call, const Record *records, size_t count, char *const *bases)
{
    /* Its root is the last record, and each node's children stand before it. */
    size_t first = count;
    for (size_t missing = 1; missing; missing--)
        missing += shape_of(records[--first].head).children;

    /* As in tree_of. Iterators and functors have one format. */
    rj_functor *stack = NEW(call, rj_functor, count - first);
    size_t depth = 0;
    for (const Record *record = records + first; stack && record < records + count; record++) {
        depth -= shape_of(record->head).children;
        const rj_functor node = descriptor_of(record, bases, stack + depth);
        stack[depth++] = node;
    }
    return stack;
}
