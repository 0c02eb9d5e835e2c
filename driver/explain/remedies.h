// What to try against each limit: which parameters of the machine to scale, and by how much.
// A unit without a row in remedies.c is tried with twice its parameter NAME_lanes. A stall without a row is not tried.
#pragma once
#include "sim/metrics/result.h"

enum { REMEDY_PARAM_LIMIT = 9 };

typedef struct {
  const char *title;
  double factor;
  const char *params[REMEDY_PARAM_LIMIT]; // those after the first are left alone if they cannot grow that far
} Remedy;

extern const Remedy unit_remedies[UNIT_COUNT];
extern const Remedy stall_remedies[STALL_COUNT];
extern const Remedy block_rate_remedy;
extern const Remedy warp_limit_remedy;
extern const Remedy tma_remedy;

// False for a parameter that concerns only classes of instruction which the run did not have.
bool remedy_param_matters(const char *param, const Counters *counters);
