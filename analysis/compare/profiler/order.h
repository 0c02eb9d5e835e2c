// Which simulated launch a profiled one is. Either side may hold only some of the program's launches, and a profiler
// numbers only those that it kept. So all that can be used is the order of the kernels' names.
#pragma once
#include "sim/base/arena.h"
#include <wchar.h>

#define ORDER_NO_PARTNER SIZE_MAX

// A kernel is a character from 1 up, so that the C library can search one list for the other.
typedef struct {
  const wchar_t *profiled;
  const wchar_t *simulated;
  const int64_t *numbers; // of the simulated launches in their workload, rising from 1
  size_t kernel_count;
  int64_t first; // the number of the first profiled launch if the user gave it, or else 0
} LaunchLists;

typedef enum {
  ORDER_SAME,      // the lists are equal
  ORDER_BY_NUMBER, // the profile starts at launch `first` or 1, and leaves none out
  ORDER_BY_RUN,    // one list is a run of launches in the other
  ORDER_BY_KERNEL, // the launches of each kernel, in their order
} OrderRule;

typedef struct {
  OrderRule rule;
  bool is_doubtful; // the lists would also fit in another way
  size_t *partners; // for each profiled launch, its index in `simulated`, or ORDER_NO_PARTNER
} LaunchOrder;

// By the first of the rules that fits.
LaunchOrder order_launches(Arena *arena, const LaunchLists *lists);
