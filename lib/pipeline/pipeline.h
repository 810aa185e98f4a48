/* What users know as a plan: a list of recorded calls. In this folder "plan" means that, and not a route's Plan of
 * one job.
 *
 * If every call runs on the GPU and uses its arrays in place, the list becomes one CUDA graph. Otherwise the calls
 * are made one by one. */
#ifndef PIPELINE_PIPELINE_H
#define PIPELINE_PIPELINE_H

#include <ramjet/plan.h>

#include "lib/cuda/graph.h"
#include "lib/cuda/runtime/device.h"
#include "lib/dispatch/dispatch.h"

struct rj_plan {
    rj_context *_Atomic context; /* NULL once that has ended. */
    rj_plan *next;               /* Among all plans. */
    atomic_size_t holders;       /* The user, and a context that is ending. */

    Lock lock; /* It is held while the plan runs, and guards the rest. */
    RecordedCall *calls;
    size_t call_count;
    bool has_host_arrays, follows_pointers;
    Device device; /* That holds its arrays or its graph. Zeros if none does. */

    Graph *graph;
    bool is_outdated;
    bool is_in_doubt;        /* In this run, a function may follow a pointer to host memory. */
    Report graph_report;     /* How each launch of it is reported. */
    char why_no_graph[192];  /* If there is none. */
    RecordedCall *loop_test; /* The latest that was tried for a loop in the graph, */
    bool has_loop;           /* and whether the graph has that loop. */
};

/* At a context's end, before its GPU is released: ends its recording, and takes its plans' graphs. */
void abandon_plans(rj_context *context);

/* ---- Within this folder ---- */

/* One run of a plan by the user. */
typedef struct PlanRun {
    const struct PlanRun *outer; /* The run that this thread was in already, or NULL. */
    rj_plan *plan;
    rj_context *context;
    bool holds_plan;
    Report report;
    Fault fault;
} PlanRun;

/* Takes the plan, and checks that it can run. plan_run_end must follow even if this fails. */
bool plan_run_begin(PlanRun *run, rj_plan *plan, const char *function);
rj_status plan_run_end(PlanRun *run);
/* Whether the plan has a graph that does what its calls would do now. */
bool graph_serves(const PlanRun *run, ReplayMode mode);
/* Runs each of the plan's calls once. */
void run_round(PlanRun *run, ReplayMode mode);

static inline bool has_work(const RecordedCall *call)
{
    return call->cached.job.steps;
}

/* The calls that have work, with their plans for the GPU. They are in memory for free(), even after a fault. */
BoundJobs bind_calls(const rj_plan *plan, Fault *fault);

#endif
