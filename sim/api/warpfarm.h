// libwarpfarm: simulate the timing of an NVIDIA GPU from your own program, a point at a time.
//
// Open an arch and a workload, make a point of the two, set its parameters, simulate it, and read the result's metrics.
// Names and values are those of the warpfarm program ("warpfarm list params", "warpfarm list metrics"), and a point
// gives the same figures here as there.
//
// Errors: a function that can fail takes a wf_error last, which may be NULL. On failure it fills the error and returns
// NULL, false or NaN; on success it leaves the error alone. The library never prints or exits.
// Threads: there is no global state. Any number of threads may share an object, as long as none of them sets or frees
// it. Later versions with the same soname only add to this file.
#ifndef WARPFARM_H
#define WARPFARM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
  WF_BAD_INPUT = 1, // a file, name or value is wrong
  WF_NO_VALUE,      // the metric or parameter exists, but has no value here
  WF_NO_MEMORY
} wf_error_code;

typedef struct {
  wf_error_code code;
  char message[1024]; // one sentence, with the file and line where there is one
} wf_error;

const char *wf_version(void);      // such as "0.3.0"
const char *wf_model_sha256(void); // libraries and programs with the same hash give the same results

// A GPU. `name` is a built-in's name, such as "h100", or the path of an arch file.
typedef struct wf_arch wf_arch;
wf_arch *wf_arch_open(const char *name, wf_error *error);
void wf_arch_free(wf_arch *arch); // each wf_*_free takes NULL too

// An application. `name` is a built-in kernel's name, or the path of a kernel file or a trace.
// A trace is decoded here, so open it once and use it for all points.
typedef struct wf_workload wf_workload;
wf_workload *wf_workload_open(const char *name, wf_error *error);
void wf_workload_free(wf_workload *workload);

// What to simulate. It starts with the arch's and the kernels' own values.
// A point copies the arch, but its workloads must outlive it.
typedef struct wf_point wf_point;
wf_point *wf_point_new(const wf_arch *arch, const wf_workload *workload, wf_error *error);
// 1 to 64 applications that share the GPU, and start together. A workload may be listed more than once.
wf_point *wf_point_new_shared(const wf_arch *arch, wf_workload *const *workloads, size_t count, wf_error *error);
void wf_point_free(wf_point *point);

// Sets the parameter in each of the point's kernels that has it, or else in the machine. A failure changes nothing.
bool wf_point_set(wf_point *point, const char *name, double value, wf_error *error);
bool wf_point_set_word(wf_point *point, const char *name, const char *word, wf_error *error); // "policy", "gto"

// A parameter's value: what was set, or else the kernels' or the arch's own. The text lasts as long as the point.
double wf_point_number(const wf_point *point, const char *name, wf_error *error);
const char *wf_point_word(const wf_point *point, const char *name, wf_error *error);
// The names of the point's parameters, from index 0 until NULL: those of its kernels, then those of the machine.
const char *wf_point_param_name(const wf_point *point, size_t index);

// A point that cannot run is no error: it gives a result with another status than WF_OK. The result stands alone, so
// the point may then be changed and simulated again, or freed.
typedef struct wf_result wf_result;
wf_result *wf_simulate(const wf_point *point, wf_error *error);
void wf_result_free(wf_result *result);

typedef enum {
  WF_OK,
  WF_INFEASIBLE, // a block does not fit on an SM, or a kernel refuses its parameters
  WF_FAILED      // it passed max_cycles, or could not go on
} wf_status;
wf_status wf_result_status(const wf_result *result);
const char *wf_result_why(const wf_result *result); // a sentence, empty for WF_OK; it lasts as long as the result

// A metric that is a number, such as "cycles" or "ipc". Counts are exact up to 2^53.
double wf_result_number(const wf_result *result, const char *metric, wf_error *error);
// A metric that is a word, such as "bottleneck". The text is never freed.
const char *wf_result_word(const wf_result *result, const char *metric, wf_error *error);
// One application's "cycles" (until it ended), "warp_instructions" or "thread_instructions". They count from 0.
double wf_result_application(const wf_result *result, size_t application, const char *metric, wf_error *error);

// The names of all metrics, from index 0 until NULL.
const char *wf_metric_name(size_t index);
typedef enum { WF_UNKNOWN, WF_INTEGER, WF_REAL, WF_WORD } wf_kind;
wf_kind wf_metric_kind(const char *metric); // WF_UNKNOWN if there is no such metric

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
