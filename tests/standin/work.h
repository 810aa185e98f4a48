/* Streams, the operations that are given to them, and the graphs that record those operations. */
#ifndef TESTS_STANDIN_WORK_H
#define TESTS_STANDIN_WORK_H

#include "tests/standin/internal.h"

typedef struct Capture Capture;

/* ---- operations.c ---- */

/* A MARKER does nothing but keep its place in a stream. */
typedef enum { MARKER, KERNEL, COPY, FILL, HOST_FUNCTION, GRAPH_LAUNCH } OperationKind;

typedef struct {
    OperationKind kind;
    Launch launch;
    void *to; /* Of a copy or a fill, or the argument of a host function. */
    const void *from;
    size_t bytes;
    unsigned char value;
    void (*on_host)(void *argument);
    CUgraphExec executable;
    void *owned[2]; /* Snapshots of a kernel's parameters, or of a copy's pageable source. */
} Operation;

/* A copy of a node's operation that has snapshots of its own. */
Operation operation_clone(const Operation *operation);
void operation_run(const Operation *operation);
void operation_free(Operation *operation);

/* ---- graphs.c ---- */

typedef struct {
    CUgraphNode *nodes;
    size_t count;
} NodeSet;

/* The variable of a conditional node. */
typedef struct {
    uint64_t handle;
    unsigned start_value;
    bool has_start_value, has_node;
} Condition;

struct CUgraphNode_st {
    size_t index; /* In its graph. A node depends only on nodes of lower index. */
    NodeSet dependencies;
    uint64_t capture_id; /* 0 unless a capture made it. */
    Operation operation;
    CUgraph body;    /* If it has one, it is a WHILE node, */
    uint64_t handle; /* with this condition. */
};

typedef struct {
    CUuserObject *objects; /* One entry for each reference. */
    size_t count;
} References;

struct CUgraph_st {
    NodeSet nodes;
    Condition *conditions;
    size_t condition_count;
    References references;
    CUgraph parent;     /* Of a conditional node's body. */
    size_t executables; /* Those made from it that the program has not destroyed. */
    bool is_captured, is_invalidated, is_destroyed;
    CUgraph older;
};

void node_set_add(NodeSet *set, CUgraphNode node);
void node_set_assign(NodeSet *set, const CUgraphNode *nodes, size_t count);
void node_set_clear(NodeSet *set);
CUgraph graph_create(CUgraph parent);
void graph_destroy(CUgraph graph);
void graph_require_live(CUgraph graph);
/* Whether these are nodes of the graph, with none twice. */
bool graph_has_nodes(CUgraph graph, const CUgraphNode *nodes, size_t count);
/* Whether a capture into the graph, or into a body within it, is under way. */
bool graph_is_captured(CUgraph graph);
CUgraphNode graph_add_node(CUgraph graph, const CUgraphNode *dependencies, size_t count);

/* ---- executables.c ---- */

void executable_run(CUgraphExec executable);
/* Gives up the share of the program, or of one launch. */
void executable_release(CUgraphExec executable);

/* ---- user_objects.c ---- */

void references_copy(References *to, const References *from);
void references_release(References *references);

/* ---- streams.c ---- */

struct CUstream_st {
    bool blocking; /* It keeps order with the legacy stream. */
    CUcontext context;
    unsigned long long context_id; /* 0 once it is destroyed. */
    Capture *capture;
    NodeSet last_nodes;  /* What the next captured node depends on. */
    NodeSet shown_nodes; /* The copy of those that the program was last shown. */
    CUstream older;
};

/* The list of all that there have been, by `older`. */
extern CUstream streams;

/* The stream that a program's handle means in this thread. The functions of this header take only those. */
CUstream stream_of(CUstream handle);
bool is_legacy(CUstream stream);
bool are_ordered(CUstream a, CUstream b);

/* ---- queue.c ---- */

/* Takes the operation over, and returns its number. It runs after the work numbered `awaited`, unless that is 0. */
unsigned long long queue_add(CUstream stream, Operation operation, unsigned long long awaited);
void queue_finish(CUstream stream);
/* Runs one piece of work, unless it has run, and what that waits for. */
void queue_finish_work(unsigned long long number);

/* ---- capture.c ---- */

/* Where in a capture an event was recorded. */
typedef struct {
    uint64_t capture_id; /* 0 if it was in none. */
    NodeSet nodes;
} CapturePoint;

/* These return the error of a call that breaks a rule, and invalidate the captures that it concerns. */
/* For a call that no capture can hold. */
CUresult capture_forbid(CUstream stream);
/* For a call that concerns every stream. */
CUresult capture_forbid_all(void);
/* Takes the operation over, as a node of the stream's capture. */
CUresult capture_add(CUstream stream, Operation operation);
CUresult capture_mark(CUstream stream, CapturePoint *point);
/* Has the stream follow the point, and join its capture if the stream is in none. */
CUresult capture_follow(CUstream stream, const CapturePoint *point);
/* Takes a stream that is being destroyed out of its capture. */
void capture_leave(CUstream stream);

#endif
