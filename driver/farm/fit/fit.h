// Finds the machine whose simulations match a table of measurements best. Only rank 0 does this.
#pragma once
#include "analysis/model/selection.h"
#include "driver/farm/fit/trials.h"

enum { FOLD_COUNT = 5, CROSS_VALIDATED_ROWS = 10 }; // fewer rows than these are not cross-validated

typedef struct {
  const Measured *measured;
  const VariedSet *varied;
  Machine machine;
  Certainty certainties[UNKNOWN_LIMIT];
  // For each measurement, as measured_error gives it.
  double *errors_before;
  double *errors_after;
  double *errors_unseen; // of a fit that has not seen the row; NULL if the rows are too few
} Fit;

bool fit_run(Arena *arena, Runner *runner, const VariedSet *varied, Fit *fit, Error *error);

static inline double fit_value(const Fit *fit, size_t index) {
  return value_as_real(machine_get(&fit->machine, fit->varied->items[index].param));
}
static inline bool fit_has_moved(const Fit *fit, size_t index) {
  return fit_value(fit, index) != fit->varied->items[index].base;
}

// How far a simulation is from a measurement, as a share of that.
double fit_relative_error(const Measurement *measurement, double error);
