/** @file
 * How public functions are declared. */
#ifndef RAMJET_LINKAGE_H
#define RAMJET_LINKAGE_H

/** Marks a function that the library exports. */
#define RJ_API __attribute__((visibility("default")))

/** Marks an exported function whose status draws a warning when it is ignored.
 * Define `RJ_NO_STATUS_WARNINGS` before including Ramjet to turn that off. */
#ifdef RJ_NO_STATUS_WARNINGS
#define RJ_CHECKED RJ_API
#else
#define RJ_CHECKED RJ_API __attribute__((warn_unused_result))
#endif

#ifdef __cplusplus
#define RJ_BEGIN_ extern "C" {
#define RJ_END_ }
#else
#define RJ_BEGIN_
#define RJ_END_
#endif

#endif
