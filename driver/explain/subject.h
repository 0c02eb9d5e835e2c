// The one point that `warpfarm sim` explains: a workload, a machine, and values for the kernel's parameters.
// A name means the kernel's parameter if it has one, and otherwise the machine's. Flags and reruns both change a
// subject by name, so what a rerun prints is what a user would type.
#pragma once
#include "driver/job/application.h"

typedef struct {
  const Application *application;
  Arch arch;
  Value *values; // one for each of the application's parameters; missing where its kernels' defaults differ
} Subject;

typedef struct {
  Arena arena; // holds the programs
  Programs built;
  Part *parts;
  Result result;
} Outcome;

// The launch with the most cycles, of an outcome whose status is ok.
static inline const Kernel *outcome_longest_kernel(const Outcome *outcome) {
  return &outcome->built.programs[outcome->result.longest_application].launches[outcome->result.longest_launch];
}
// The parts of one application, which has as many as its program has launches.
const Part *outcome_parts(const Outcome *outcome, size_t application);

// Gives the kernels' parameters their defaults.
void subject_init(Subject *subject, Arena *arena);
Subject subject_copy(const Subject *subject, Arena *arena);
Value *subject_kernel_value(const Subject *subject, const char *name); // or NULL
// The SMs that one application may use.
uint64_t subject_sms(const Subject *subject);
// `text` must live as long as the subject.
bool subject_set(Subject *subject, const char *name, const char *text, Error *error);

// A kernel that cannot be built is an infeasible result; false means that memory ran out. Free `outcome->arena` after
// either. `observer` may be NULL.
bool subject_run(const Subject *subject, const Observer *observer, Outcome *outcome, Error *error);
