#include "lib/cuda/kernels/superaccumulator.h"
#include "lib/cuda/launchers/segments.h"

/* A wide sum has all the limbs, and a narrow one only those that floats reach. */
enum {
    /* A wide block then takes 34 KiB, which any card has. */
    WIDE_THREADS = 64,
    NARROW_THREADS = 128,
    /* That a multiprocessor should hold. With more, registers run short. */
    NARROW_BLOCKS = 8,
    /* What each lane of a warp has in flight. */
    WIDE_BATCH_BYTES = 128,
    NARROW_BATCH_BYTES = 64,
    /* A lane adds up a sum of so many terms by itself, reading LONE_ITEMS at a time. On the H100, a whole warp took
     * four times as long over sums of 100. */
    LONGEST_LONE = 256,
    LONE_ITEMS = 8,
    /* The shares fill the card so many times. Fewer end unevenly, and more spend their time on the slots. */
    WAVES = 4,
    MOST_SLOT_BYTES = 4 << 20,
    /* The bounds of segments are not read here, so their work is estimated: they may overlap about this much. */
    LIKELY_OVERLAP = 8,
};

static size_t shares_for_step(const Step *step, size_t most)
{
    const ExactSumStep *exact = &step->exact_sum;
    size_t elements = exact->in->length;
    if (exact->segments.bounds)
        elements = saturating_add(saturating_multiply(elements, smaller(step->length, LIKELY_OVERLAP)),
                                  saturating_multiply(step->length, SEGMENT_CHUNK));
    return smaller(larger(divide_up(elements, EXACT_SHARE_UNIT), 1), most);
}

void plan_exact_sum(Call *call, const Step *step, StepPlan *plan)
{
    static const char *const entries[] = {"exact_sum", NULL};
    const ExactSumStep *exact = &step->exact_sum;

    /* A sum of floats alone reaches few of the limbs. */
    const bool is_narrow_sum = exact->in->type->kind == RJ_F32 && exact->init->type->kind == RJ_F32;
    const size_t first_limb = is_narrow_sum ? FIRST_FLOAT_LIMB : FIRST_LIMB;
    const size_t last_limb = is_narrow_sum ? LAST_FLOAT_LIMB : LAST_LIMB;
    const size_t limb_bytes = (last_limb - first_limb + 1) * sizeof(Limb);
    const size_t slot_bytes = limb_bytes + 2 * sizeof(Word);
    const size_t threads = is_narrow_sum ? NARROW_THREADS : WIDE_THREADS;
    plan->spec.variant = (Variant){"exact_sum.cuh",
                                   {{"THREADS", threads},
                                    {"BLOCKS", is_narrow_sum ? NARROW_BLOCKS : 1},
                                    {"FIRST_LIMB", first_limb},
                                    {"LAST_LIMB", last_limb},
                                    {"SLOT_BYTES", slot_bytes},
                                    {"BATCH_BYTES", is_narrow_sum ? NARROW_BATCH_BYTES : WIDE_BATCH_BYTES},
                                    {"PREFETCHES", !is_narrow_sum},
                                    {"LONGEST_LONE", LONGEST_LONE},
                                    {"LONE_ITEMS", LONE_ITEMS},
                                    {"IN_IS_TOTAL", !is_number(exact->in->type)},
                                    {"OUT_IS_TOTAL", !is_number(exact->out->type)},
                                    {"ROUNDS_TO_ODD", exact->rounds_to_odd},
                                    index_bytes(exact->segments, exact->in->length)}};
    plan->entries = entries;

    /* Divide the work. */
    const Card *card = plan->card;
    const bool is_one_sum = !exact->segments.bounds && !exact->run_ends;
    const size_t fitting_blocks = (card->shared_bytes + RESERVED_BYTES) / (threads * limb_bytes + RESERVED_BYTES);
    const size_t resident_warps = smaller(fitting_blocks, NARROW_BLOCKS) * card->multiprocessors * (threads / 32);
    const size_t shares = shares_for_step(step, smaller(WAVES * resident_warps, MOST_SLOT_BYTES / slot_bytes));

    /* One share splits no sum, and needs no slot. */
    if (shares > 1) {
        plan->scratch_bytes = (is_one_sum ? 1 : shares) * slot_bytes;
        add_clear(call, plan, plan->scratch_bytes);
    }
    const ExactSumParameters q = {step->length, length_in(exact->run_ends).most, shares, scratch_offset(0)};
    const Grid grid = {divide_up(shares, threads / 32), threads, threads * limb_bytes};
    add_launch(call, plan,
               (Launch){0, grid, PARAMETERS(q), .scratch_pointers = SCRATCH_POINTER(ExactSumParameters, slots)});
}
