// The engine's entry. simulate() is a pure function of the machine and the program.
#pragma once
#include "sim/engine/options.h"

// Runs the machine's warm-ups, and then the run that counts.
// False if there is no result, since memory ran out or `stop` was set. `options` may be NULL.
bool simulate(const Machine *machine, const Program *program, const Options *options, Result *result, Error *error);

// Runs 1 to APPLICATION_LIMIT applications on one GPU. All start at cycle 0, and each has its own addresses.
bool simulate_together(const Machine *machine, const Program *programs, size_t count, const Options *options,
                       Result *result, Error *error);

// Whether extrapolate=1 may find something to predict: nothing overlaps, and there are many launches or several waves.
bool simulate_may_extrapolate(const Machine *machine, const Program *programs, size_t count);

// Whether the program has instructions whose unit the machine lacks; if so, `warning` says what runs in their place.
bool simulate_substitutes(const Machine *machine, const Program *program, Error *warning);
