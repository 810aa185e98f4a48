/* A route is a way to run jobs: on the CPU, or on a GPU. Asked to plan a job, it gives a plan, or declines with a
 * reason, or fails. A plan depends on the job and the machine, and never on addresses, so it can run many times. */
#ifndef ROUTE_ROUTE_H
#define ROUTE_ROUTE_H

#include "lib/bindings/run.h"

/* Each route's plans begin with this. */
typedef struct {
    const struct Route *route;
} Plan;

typedef struct {
    const Job *job;
    rj_context *context;
    Report *report;
    bool checks_functions; /* The user has not asked for this route, so no function may fault or differ on it. */
} Request;

typedef enum {
    PLANNED,
    DECLINED, /* The job cannot run this way, and may well run another. */
    FAILED,
} Verdict;

typedef struct {
    Verdict verdict;
    const Plan *plan;
    const Function *culprit; /* The one that the job is declined for, if any is. */
} Answer;

typedef struct Route {
    /* The plan is built in the arena of `call`. Without a plan, that call's fault is the reason. */
    Answer (*plan)(Call *call, const Request *request);
    /* Whether planning this request for the plan's own job would give the same plan. */
    bool (*is_current)(const Plan *plan, const Request *request);
    /* For a dry run: notes in the context the scratch memory that a run would need. */
    void (*measure)(const Plan *plan, const Run *run);
    /* It takes all the memory that it needs before the first step runs. */
    void (*run)(const Plan *plan, const Run *run);
} Route;

/* The scratch memory that a job's temporaries take, in whole blocks. */
size_t temporary_bytes(const Job *job, Side side);
/* Gives them bases from `memory` on, and returns their end. */
char *place_temporaries(const Job *job, Side side, char **bases, char *memory);

#endif
