// What extrapolate=1 does: simulate part of a long program, and predict the rest. There are three means, which combine:
//
//   miniature.h   simulate a part of the GPU, where blocks share few data
//   waves.h       skip waves of a grid, once its pace is steady
//   samples.h     skip launches of a kind that has been simulated
//
// Each goes by a walk through the blocks that has no time in it (sketch.h, survey.h). That gives the exact counts of
// instructions and accesses, and tells in advance where the work changes. chronicle.h keeps the caches up to date.
#pragma once
#include "sim/engine/gpu/gpu.h"

typedef struct Extrapolation Extrapolation;

// Whether a program whose launches run in turn, and fit the machine, may be long enough. It walks nothing.
bool extrapolation_may_help(const Machine *machine, const Program *program);
// The arena frees it, after extrapolation_close. The program must outlive it.
Extrapolation *extrapolation_open(Arena *arena, const Machine *machine, const Program *program,
                                  const atomic_bool *stop);
// Returns the machine to simulate, which may be a miniature; or NULL if the program is short after all.
const Machine *extrapolation_choose_machine(Extrapolation *extrapolation);
void extrapolation_close(Extrapolation *extrapolation); // it may be NULL

// Call it before each run through the program, once the GPU's totals are clear.
void extrapolation_begin_run(Extrapolation *extrapolation, Gpu *gpu);
// Returns whether the launch has to be simulated. If so, the GPU is ready for it.
bool extrapolation_begin_launch(Extrapolation *extrapolation, size_t number);
// Completes the launch's part, which is empty unless it was simulated. False if the run has passed max_cycles.
bool extrapolation_end_launch(Extrapolation *extrapolation, Part *part);
// If anything was predicted, replaces the GPU's result, which must be complete.
void extrapolation_finish(Extrapolation *extrapolation);
