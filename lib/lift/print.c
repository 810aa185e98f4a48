/* Prints the lifter's IR as CUDA text. Registers and stack slots become local variables, and basic blocks become
 * labels. */
#include <inttypes.h>

#include "lib/lift/lifter.h"

/* With more operations a function is called, so that a sort, which compares in dozens of places, still compiles
 * quickly. */
enum { MOST_INLINED = 200 };
/* NVRTC unrolls a loop as far as its check of an index allows. That keeps a short string in registers, but over
 * more bytes it can take minutes. */
enum { MOST_UNROLLED = 32 };
/* What a look-up in the page table counts for, in operations. A comparison has two. */
enum { LOOK_UP_OPERATIONS = 12 };

/* Whole words of a region, which the kernel has a copy of. */
typedef struct Table {
    const Region *region;
    uint64_t begin, end; /* In synthetic addresses. */
    size_t number;
    struct Table *next;
} Table;

typedef struct {
    Lifter *l;
    Text *out;
    Table *tables;
    uint64_t stack_begin, stack_end;
    bool used[VARIABLES];
    unsigned node_count;
    bool writes_array; /* One that is bound. */
    bool counts_turns; /* Of its loops. */
} Printer;

/* ---- What the function needs ---- */

static void add_table(Printer *printer, const Region *region, uint64_t begin, uint64_t end)
{
    /* Absorb the tables that it overlaps or touches. */
    Table **place = &printer->tables;
    while (*place) {
        const Table *old = *place;
        if (old->region == region && old->begin <= end && begin <= old->end) {
            begin = smaller(begin, old->begin);
            end = larger(end, old->end);
            *place = old->next;
        } else
            place = &(*place)->next;
    }
    *place = lifter_allocate(printer->l, &printer->l->lasting, sizeof **place);
    **place = (Table){region, begin, end, 0, NULL};
}

static bool is_in_slots(const Printer *printer, const Window *window)
{
    return window && window->region->kind == REGION_STACK &&
           !(printer->l->stack_bytes[window->first] & BYTE_IS_INDEXED);
}

static void survey_windows(Printer *printer, const IrNode *node)
{
    for (const Window *window = node->windows; window; window = window->next) {
        const Region *region = window->region;
        const uint64_t begin = (region->begin + window->first) / 8 * 8;
        const uint64_t end = round_up(region->begin + window->last + node->bits / 8, 8);
        if (region->kind == REGION_ARGUMENT && region->argument && node->action == DO_LOAD)
            byte_set_add(&printer->l->translation->reads[region->argument - 1], window->first,
                         window->last + node->bits / 8);
        printer->writes_array |= is_bound_array(printer->l, region) && node->action == DO_STORE;

        /* Constants are copied into a table, and indexed bytes of the stack into one array. */
        if (region->kind == REGION_IMAGE)
            add_table(printer, region, begin, end);
        if (region->kind == REGION_STACK && !is_in_slots(printer, window)) {
            printer->stack_begin = smaller(printer->stack_begin, begin);
            printer->stack_end = larger(printer->stack_end, end);
        }
    }
}

/* Its place among those that the function takes, to which it is added if need be. */
static size_t displacement_number(Lifter *l, uint64_t word)
{
    Needs *needs = &l->translation->needs;
    for (size_t k = 0; k < needs->displacement_count; k++)
        if (needs->displacements[k] == word)
            return k;
    if (needs->displacement_count == MAX_DISPLACEMENTS)
        decline(l, "reaches into too many libraries");
    needs->displacements[needs->displacement_count] = word;
    return needs->displacement_count++;
}

static void survey_needs(Lifter *l, const IrNode *node)
{
    Translation *translation = l->translation;
    if (node->action == DO_DISPLACEMENT)
        displacement_number(l, node->displacement);
    if (reads_host(node))
        translation->operations += node->action == DO_LOAD ? LOOK_UP_OPERATIONS : 4 * LOOK_UP_OPERATIONS;
    translation->needs.reads_host |= reads_host(node) || node->action == DO_REPORT_CALLEE;

    /* A callee that is not known yet may read anything, and return anything. */
    translation->can_be_negative |= node->action == DO_REPORT_CALLEE;
    for (size_t k = 0; node->action == DO_REPORT_CALLEE && k < l->signature->arity; k++)
        translation->reads[k] = ALL_BYTES;
}

static void survey(Printer *printer, Block *reached)
{
    for (const Block *block = reached; block; block = block->next_reached)
        for (IrNode *node = block->first; node; node = node->next) {
            if (!node->needed || node->action == DO_ALIAS)
                continue;
            node->number = ++printer->node_count;
            if (node->action == DO_GET || node->action == DO_SET)
                printer->used[node->variable] = true;
            if (node->action == DO_LOAD || node->action == DO_STORE)
                survey_windows(printer, node);
            survey_needs(printer->l, node);
            printer->l->translation->operations += node->action > DO_INSERT && node->action < DO_CONSTANT;
            printer->l->translation->uses_floats |= is_float_action(node->action);
        }
}

static void print_tables(Printer *printer)
{
    size_t count = 0;
    size_t bytes = 0;
    for (Table *table = printer->tables; table; table = table->next) {
        bytes += table->end - table->begin;
        if (bytes > MAX_TABLE_BYTES)
            decline(printer->l, "may read more than %d bytes of constants", MAX_TABLE_BYTES);
        table->number = count++;
        text_print(printer->out, "static const u64 table%zu[] = {", table->number);
        for (uint64_t at = table->begin; at < table->end; at += 8)
            text_print(printer->out, "%#" PRIx64 ",%s",
                       table_word(printer->l, table->region, host_address(table->region, at)),
                       (at - table->begin) % 64 == 56 ? "\n" : "");
        text_add(printer->out, "};\n");
    }
}

/* ---- Nodes ---- */

static void print_value(const Printer *printer, const IrNode *node)
{
    while (node->action == DO_ALIAS && !is_known(&node->value))
        node = node->operands[0];
    if (is_known(&node->value))
        text_print(printer->out, "%#" PRIx64 "ull", node->value.range.low);
    else
        text_print(printer->out, "t%u", node->number);
}

static void print_operation(const Printer *printer, const IrNode *node)
{
    const ActionRow *row = &action_rows[node->action];
    text_print(printer->out, "const auto t%u = x86::%s<u%u>(", node->number, row->function, node->bits);
    for (unsigned k = 0; k < row->operand_count; k++) {
        text_add(printer->out, k ? ", " : "");
        print_value(printer, node->operands[k]);
    }
    text_add(printer->out, ");\n");
}

/* Names the bytes that hold the window, and gives the synthetic address of the first. */
static uint64_t print_base(const Printer *printer, const Window *window)
{
    const Region *region = window->region;
    if (region->kind == REGION_STACK) {
        text_add(printer->out, "stack");
        return printer->stack_begin;
    }
    if (region->kind == REGION_ARGUMENT) {
        text_print(printer->out, "argument%zu", region->argument);
        return region->begin;
    }
    const Table *table = printer->tables;
    while (table->region != region || region->begin + window->first - table->begin >= table->end - table->begin)
        table = table->next;
    text_print(printer->out, "table%zu", table->number);
    return table->begin;
}

static void print_guard(const Printer *printer, const IrNode *node, const Window *window)
{
    const Region *region = window->region;
    const bool is_array = is_bound_array(printer->l, region);

    /* Hide a wide bound from the compiler, which would unroll a loop up to it. */
    const bool hides = region->kind == REGION_STACK || (!is_array && window->last - window->first > MOST_UNROLLED);
    text_print(printer->out, "if (x86::within(%s(", hides ? "opaque" : "u64");
    print_value(printer, node->operands[0]);
    text_add(printer->out, ")");
    if (is_array)
        text_print(printer->out, " - %#" PRIx64 "ull, %u, bytes%zu)) ", region->begin, node->bits / 8,
                   region->argument);
    else
        text_print(printer->out, " - %#" PRIx64 "ull, 0, %" PRIu64 ")) ", region->begin + window->first,
                   window->last - window->first);
}

static void print_access(const Printer *printer, const IrNode *node, const Window *window)
{
    const bool loads = node->action == DO_LOAD;
    if (loads)
        text_print(printer->out, "t%u = ", node->number);
    text_print(printer->out, "x86::%s<u%u, %u>(", loads ? "read" : "write", node->bits, window->alignment);

    /* The address becomes an offset from the first byte of its array. */
    const uint64_t base = print_base(printer, window);
    const Value *address = &node->operands[0]->value;
    if (is_known(address))
        text_print(printer->out, ", %" PRIu64, address->range.low - base);
    else {
        text_add(printer->out, ", ");
        print_value(printer, node->operands[0]);
        text_print(printer->out, " - %#" PRIx64 "ull", base);
    }
    if (!loads) {
        text_add(printer->out, ", ");
        print_value(printer, node->operands[1]);
    }
    text_add(printer->out, ");\n");
}

static void print_slots(const Printer *printer, const IrNode *node)
{
    const uint64_t first = node->windows->first;
    const uint64_t end = first + node->bits / 8;
    if (node->action == DO_LOAD)
        text_print(printer->out, "const u64 t%u = 0", node->number);

    /* An access may span several slots. A load joins them, and a store splits its value among them. */
    for (uint64_t at = first, next = at + 1; at < end; at = next++) {
        while (!(printer->l->stack_bytes[next] & BYTE_BEGINS_SLOT))
            next++;
        const unsigned shift = 8 * (unsigned)(at - first);
        if (node->action == DO_LOAD) {
            text_print(printer->out, " | u64(s%" PRIu64 ") << %u", at, shift);
            continue;
        }
        text_print(printer->out, "%ss%" PRIu64 " = u64(", shift ? ", " : "", at);
        print_value(printer, node->operands[1]);
        text_print(printer->out, ") >> %u & %#" PRIx64 "ull", shift, mask_of(8 * (unsigned)(next - at)));
    }
    text_add(printer->out, ";\n");
}

static void print_failure(const Printer *printer, int error)
{
    printer->l->translation->can_fail = true;
    text_print(printer->out, "return %d;\n", error);
}

/* `function(mirror, operands..., result)`, from the node's operand `first` on. After a miss the function ends. */
static void print_host_read(const Printer *printer, const char *function, const IrNode *node, size_t first)
{
    text_print(printer->out, "if (!x86::%s(mirror, ", function);
    for (size_t k = first; k < COUNT_OF(node->operands) && node->operands[k]; k++) {
        print_value(printer, node->operands[k]);
        text_add(printer->out, ", ");
    }
    text_print(printer->out, "t%u)) return 0;\n", node->number);
}

static void print_callee_report(const Printer *printer, const IrNode *node)
{
    text_add(printer->out, "x86::log_callee(mirror, ");
    print_value(printer, node->operands[0]);
    text_add(printer->out, ", ");
    print_value(printer, node->operands[1]);
    text_add(printer->out, "); return 0;\n");
}

static void print_memory(const Printer *printer, const IrNode *node)
{
    if (node->action == DO_LOAD)
        text_print(printer->out, "u%u t%u; ", node->bits, node->number);

    /* Try each window in turn. An address that lies in none is the host's, or an error. */
    for (const Window *window = node->windows; window; window = window->next) {
        if (!window->certain)
            print_guard(printer, node, window);
        print_access(printer, node, window);
        if (window->certain)
            return;
        text_add(printer->out, "else ");
    }
    if (reads_host(node))
        print_host_read(printer, "read_host", node, 1);
    else
        print_failure(printer, DATA_ERROR_REACH);
}

static void print_node(const Printer *printer, const IrNode *node)
{
    if (node->action == DO_BRANCH || node->action == DO_FAIL) {
        text_add(printer->out, "if (");
        print_value(printer, node->operands[0]);
        text_add(printer->out, ") ");
    }
    switch (node->action) {
    case DO_ALIAS:
        break;
    case DO_DISPLACEMENT:
        text_print(printer->out, "const u64 t%u = displacement%zu;\n", node->number,
                   displacement_number(printer->l, node->displacement));
        break;
    case DO_COMPARE_STRINGS:
    case DO_COMPARE_BYTES:
        text_print(printer->out, "u32 t%u; ", node->number);
        print_host_read(printer, node->action == DO_COMPARE_STRINGS ? "compare_host<true>" : "compare_host<false>",
                        node, 0);
        break;
    case DO_REPORT_CALLEE:
        print_callee_report(printer, node);
        break;
    case DO_GET:
        text_print(printer->out, "const u64 t%u = v%d;\n", node->number, node->variable);
        break;
    case DO_SET:
        text_print(printer->out, "v%d = ", node->variable);
        print_value(printer, node->operands[0]);
        text_add(printer->out, ";\n");
        break;
    case DO_LOAD:
    case DO_STORE:
        (is_in_slots(printer, node->windows) ? print_slots : print_memory)(printer, node);
        break;
    case DO_BRANCH:
    case DO_JUMP:
        text_print(printer->out, "goto block%zu;\n", node->target->number);
        break;
    case DO_FAIL:
        print_failure(printer, (int)node->error);
        break;
    case DO_FINISH:
        text_add(printer->out, "return 0;\n");
        break;
    default:
        print_operation(printer, node);
        break;
    }
}

static void print_head(const Printer *printer)
{
    const Signature *signature = printer->l->signature;
    text_print(printer->out, "%s u32 run(void *argument0",
               printer->l->translation->operations > MOST_INLINED ? "static __noinline__" : "DEVICE");
    for (size_t k = 1; k <= signature->arity; k++) {
        text_print(printer->out, ", void *argument%zu", k);
        if (signature->passings[k].array)
            text_print(printer->out, ", u64 bytes%zu", k);
    }

    /* What it needs of the process. */
    const Needs *needs = &printer->l->translation->needs;
    text_add(printer->out, needs->uses_mirror ? ", const PageMirror &mirror" : "");
    for (size_t k = 0; k < needs->displacement_count; k++)
        text_print(printer->out, ", u64 displacement%zu", k);
    text_add(printer->out, ") {\n");
}

static void print_locals(const Printer *printer)
{
    const uint8_t *bytes = printer->l->stack_bytes;

    /* The stack's array, and then its slots. */
    if (printer->stack_end)
        text_print(printer->out, "alignas(8) u8 stack[%" PRIu64 "] = {};\n",
                   printer->stack_end - printer->stack_begin);
    for (size_t at = 0, slot = SIZE_MAX; at <= MAX_STACK_BYTES; at++) {
        if (!(bytes[at] & BYTE_BEGINS_SLOT))
            continue;
        if (slot < at)
            text_print(printer->out, "u%d s%zu = 0;\n", at - slot <= 4 ? 32 : 64, slot);
        slot = at;
    }

    /* The registers and flags that are used. */
    for (int k = 0; k < VARIABLES; k++)
        if (printer->used[k])
            text_print(printer->out, "u64 v%d = 0;\n", k);
    text_add(printer->out, printer->counts_turns ? "u32 turns = 0;\n" : "");
}

void print_function(Lifter *l, Block *reached, Text *out)
{
    Printer printer = {l, out, .stack_begin = UINT64_MAX};
    Needs *needs = &l->translation->needs;
    survey(&printer, reached);

    /* The array may be among what it reads in host memory, and the mirror would not show the writes. */
    if (needs->reads_host && printer.writes_array)
        decline(l, "both writes to a bound array and reads host memory");
    printer.counts_turns = (needs->reads_host || l->signature->is_speculative) && mark_loops(reached);
    needs->uses_mirror = needs->reads_host || printer.counts_turns;

    print_tables(&printer);
    print_head(&printer);
    print_locals(&printer);

    /* Each block has braces, so that no goto passes a declaration. */
    for (const Block *block = reached; block; block = block->next_reached) {
        text_print(out, "block%zu: {\n", block->number);
        text_add(out, block->heads_loop ? "if (!x86::may_turn(mirror, turns)) return 0;\n" : "");
        for (const IrNode *node = block->first; node; node = node->next)
            if (node->needed)
                print_node(&printer, node);
        text_add(out, "}\n");
    }
    text_add(out, "}\n");
}
