// How a simulation is run and watched. Only `policy` can change a result, though an observer turns extrapolate off.
#pragma once
#include "sim/metrics/events.h"
#include <stdatomic.h>

typedef struct {
  const atomic_bool *stop; // ends the run soon after it is set
  const Observer *observer;
  Part *parts; // for simulate(): if set, gets an entry for each launch of each application, in that order

  // For tests and experiments
  const struct SchedulingPolicy *policy; // takes the place of the machine's; see sm/policy.h
  bool reference;                        // run the reference loop
  bool portable;                         // leave the host's AVX2 unused
  uint32_t window;                       // the fast loop's window is at most so many cycles; 0 means no limit
  uint32_t table_ports;                  // its ready table follows at most so many ports; 0 means no limit
} Options;
