// A point is one thing to simulate: a mix, a machine, and the values that were given to the kernels' parameters.
// `warpfarm sim`, each row of a sweep and warpfarm.h all make one, set its parameters, and run it (outcome.h).
// It owns no memory, so `=` copies it and nothing frees it. Its mix and its words must outlive it.
#pragma once
#include "sim/api/mix.h"

enum { POINT_SETTING_LIMIT = 512 }; // kernel parameters that are given a value

typedef struct {
  const KernelParam *param; // one of the mix's
  Value value;
} KernelSetting;

typedef struct {
  Machine machine;
  const Mix *mix;
  size_t setting_count;
  KernelSetting settings[POINT_SETTING_LIMIT];
} Point;

// The kernels start with their defaults.
void point_init(Point *point, const Mix *mix, const Machine *machine);

// Missing if the name means nothing, or if it was not set and the kernels' defaults differ.
Value point_get(const Point *point, Binding binding);
// A real such as 1e6 counts as an integer. A failure changes nothing.
bool point_set(Point *point, Binding binding, Value value, Error *error);
// As --set NAME=TEXT does. `text` must outlive the point.
bool point_set_text(Point *point, const char *name, const char *text, Error *error);
// point_set for a value that mix_check has passed. A sweep checks each value once, and assigns it to many points.
void point_assign(Point *point, Binding binding, Value value);
// Fills a value for each parameter of one of its workloads, which is missing where the kernel keeps its default.
void point_kernel_values(const Point *point, const Workload *workload, Value *values);

// The decoded code of a point.
typedef struct {
  Program programs[APPLICATION_LIMIT]; // one for each application
  size_t count;
  size_t launches; // of all programs together
} Programs;

// These fail if a kernel refuses its values.
bool point_build_app(const Point *point, size_t index, Arena *arena, Program *program, Error *error);
bool point_build(const Point *point, Arena *arena, Programs *built, Error *error);
