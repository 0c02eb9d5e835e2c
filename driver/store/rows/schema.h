// The columns of a job's result. A result file, a journal and a printed table all go by these.
#pragma once
#include "driver/job/space/space.h"

// Of /points: point, workload, arch, design if the job has one, the variables, the metrics, and a search's round.
// A row has its values in this order.
Schema schema_of_points(const Space *space);
// Of /parts. The words of `kernel` are known only once all rows are.
Schema schema_of_parts(Arena *arena);

// A column in which no value is missing.
Column schema_plain_column(const char *name, const char *unit, const char *description, ValueKind kind, Role role);
Column schema_machine_column(Arena *arena, const Param *param);

static inline ValueKind schema_variable_kind(const Variable *variable) {
  return variable->kind ? variable->kind : VALUE_INTEGER;
}
