/** @file
 * Your own functions as functors, through macros or at run time. Use the macros at file scope, and only in C. */
#ifndef RAMJET_DEFINE_H
#define RAMJET_DEFINE_H

#include "define_macros.h"
#include "status.h"
#include "types.h"

RJ_BEGIN_

/** Defines an ordinary static C function, and keeps its source text to compile for the GPU. It has 1 to 8
 * parameters, each a `T` or a pointer to a `T`. Pass it to an algorithm with rj_fn().
 * @code
 * RJ_FUNCTION(float, squared, (float x), { return x * x; });
 * @endcode */
#define RJ_FUNCTION(result, name, params, ...) \
    static result name params __VA_ARGS__ RJ_RELAY_(result, name, params) \
        RJ_DESCRIBE_(result, name, params, RJ_TEXT_(result name params __VA_ARGS__), name##_rj_relay)

/** Declares types, constants and helpers for both the C compiler and the GPU. The file's RJ_FUNCTIONs see them. */
#define RJ_DECLARE(...) __VA_ARGS__ RJ_DECLARE_(RJ_CAT_(rj_declaration, __COUNTER__), RJ_TEXT_(__VA_ARGS__))

/** Describes an existing function whose signature rj_fn() cannot tell, so that it can be a functor. Each parameter
 * needs a name.
 * @code
 * RJ_PROTOTYPE(double, ldexp, (double x, int exponent));
 * @endcode */
#define RJ_PROTOTYPE(result, name, params) \
    RJ_RELAY_(result, name, params) RJ_DESCRIBE_(result, name, params, NULL, name##_rj_relay)

/** Computes one result of a created functor on the CPU. `arguments[k]` is the address of argument `k`, counting
 * from 0, or for a pointer parameter the pointer itself. `*result` starts as zero bytes.
 *
 * It is called only while an algorithm runs: by the thread that called that, and by OpenMP's threads at the same
 * time. After `rj_set_threads(rj, 1)` it is called by the former alone. It must return. */
typedef void (*rj_callback)(void *state, void *result, void *const *arguments);

/** Makes a functor of the function `name` in the C text `source`, which gives its signature. Both are copied.
 *
 * A function with a body runs on the GPU, and `callback`, which is handed `state`, runs on the CPU. Give either, or
 * both if they compute the same: with a callback a prototype is enough, and with a body `callback` may be NULL.
 * With no callback, RJ_AUTO takes host arrays to the GPU, and a call that has no GPU is RJ_ERROR_UNAVAILABLE.
 *
 * The text may hold types, constants, helpers and comments. It sees the standard headers' types, functions and
 * common constants, and may include those headers; it may have no other directive. A mistake in it is
 * RJ_ERROR_COMPILE. On failure every algorithm refuses `*functor`, and `rj_error_message(NULL)` gives the line and
 * the cause.
 * @code
 * rj_functor_create("float cube(float x) { return x * x * x; }", "cube", NULL, NULL, &on_gpu);
 * rj_functor_create("bool is_known(int64_t id);", "is_known", look_up, table, &on_cpu);
 * @endcode */
RJ_CHECKED rj_status rj_functor_create(const char *source, const char *name, rj_callback callback, void *state,
                                       rj_functor *functor);

/** Frees what rj_functor_create() made. From then on the functor, its copies and all that was built from them are
 * RJ_ERROR_ARGUMENT. A call that is already running finishes, so the callback and its state must outlast that.
 * Any other functor, and one that has been destroyed, is left alone. */
RJ_API void rj_functor_destroy(rj_functor functor);

/** The address of any function. */
typedef void (*rj_address)(void);

/** Calls a function `n` times. `at[0]` is the result and `at[k]` the k-th argument; after each call each moves on
 * by its `step`, in bytes. `at[arity + 1]` is the definition's `state`. */
typedef void (*rj_loop)(ptrdiff_t n, char *const *at, const ptrdiff_t *step);

/** Runs an operator along an array: `*total = f(*total, in[i])` for each `i` below `n`. Unless `out` is NULL,
 * `out[i]` receives each new total. `out` may be `in`. It may group the operands otherwise. */
typedef void (*rj_fold)(ptrdiff_t n, const void *in, void *out, void *total);

/** Calls `f` once, with the result at `at[0]` and the k-th argument at `at[k]`. Its machine code shows where the C
 * compiler passes each. */
typedef void (*rj_relay)(rj_address f, void *const *at);

/** A parameter of a function. */
typedef struct {
    rj_type type;   /**< Its type, or the type that it points to. */
    bool pointer;   /**< It is a pointer. */
    bool read_only; /**< The type is const. */
} rj_parameter;

/** Flags of an rj_definition. The bits from 16 up are the macros' own. */
enum {
    RJ_UNSIGNED_CHAR = 1, /**< In `source`, plain `char` is unsigned. */
    RJ_SHORT_ENUMS = 2,   /**< An enum has the smallest type that holds its values. */
    RJ_PACK = 256,        /**< Times n, up to 16: `#pragma pack(n)` is in force. */
};

/** What the macros record. A binding with loops of its own fills one in by hand; others use rj_functor_create().
 * One without a `name` holds declarations alone. */
typedef struct rj_definition {
    size_t size;                /**< `sizeof(rj_definition)`, which lets later releases add members. */
    const void *unit;           /**< Definitions with the same `unit` see each other, as in one C file. */
    int order;                  /**< Its place within the unit. */
    int line;                   /**< For messages. */
    int arity;                  /**< The number of parameters. */
    unsigned flags;             /**< Flags such as RJ_UNSIGNED_CHAR, or 0. */
    const char *file;           /**< For messages; may be NULL. */
    const char *name;           /**< The function's name. */
    const char *source;         /**< Its preprocessed C text, or NULL if it has none for the GPU. */
    rj_address address;         /**< What rj_fn() knows it by; may be NULL. */
    rj_loop loop;               /**< Its CPU form, or NULL if it has none. */
    rj_fold fold;               /**< Speeds up an operator on the CPU; may be NULL. */
    void *state;                /**< Handed to `loop`. */
    rj_type returns;            /**< The type of its result. */
    rj_parameter parameters[8]; /**< The first `arity` count. */
    rj_relay relay;             /**< Lets the GPU run the machine code at `address`; may be NULL. */
} rj_definition;

/** Copies a definition, with its strings, into the registry. `definition` itself is only a key from then on.
 * On failure `rj_error_message(NULL)` says why. */
RJ_API rj_status rj_register(const rj_definition *definition);

/** Forgets a definition. No call may be using its unit. */
RJ_API void rj_unregister(const rj_definition *definition);

/** The functor of a registered definition. */
RJ_API rj_functor rj_functor_from(const rj_definition *definition);

RJ_END_

#endif
