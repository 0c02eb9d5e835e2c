// For test programs in which each test makes up a sweep of its own.
#pragma once
#include "tests/analysis/sweeps.h"
#include "tests/support/support.h"

static Arena arena;
static MadeSweep sweep;

static inline int forget_sweep(void **state) {
  (void)state;
  arena_free(&arena);
  sweep = (MadeSweep){0};
  return 0;
}

#define SWEEP_TEST(name) cmocka_unit_test_teardown(name, forget_sweep)
