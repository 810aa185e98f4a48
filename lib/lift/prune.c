/* Finds the cells that matter. Most flags are never read, and a cell whose value is known needs no operands. */
#include "lib/lift/lifter.h"

static bool has_effect(const Cell *cell)
{
    return cell->action == DO_STORE ? cell->windows != NULL : cell->action > DO_STORE;
}

static void need_operands(const Cell *cell)
{
    const bool is_direct =
        (cell->action == DO_LOAD || cell->action == DO_STORE) && is_known(&cell->operands[0]->value);
    for (size_t k = is_direct; k < COUNT_OF(cell->operands); k++)
        if (cell->operands[k] && !is_known(&cell->operands[k]->value)) cell->operands[k]->needed = true;
}

/* Works back from the trace's end, and tells whether more variables are live at its head than were. */
static bool prune_trace(Trace *trace)
{
    bool live[VARIABLES] = {false};
    for (Cell *cell = trace->last; cell; cell = cell->previous) {
        if (cell->action == DO_BRANCH || cell->action == DO_JUMP)
            for (size_t k = 0; k < VARIABLES; k++) live[k] |= cell->target->live[k];
        if (cell->action == DO_SET) cell->needed = live[cell->variable], live[cell->variable] = false;
        cell->needed |= has_effect(cell);
        if (!cell->needed) continue;
        if (cell->action == DO_GET) live[cell->variable] = true;
        need_operands(cell);
    }
    const bool changed = memcmp(live, trace->live, sizeof live) != 0;
    memcpy(trace->live, live, sizeof live);
    return changed;
}

void prune(Trace *last)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (Trace *trace = last; trace; trace = trace->previous_reached) changed |= prune_trace(trace);
    }
}
