// The launches so far, and how far the caches have followed them. The GPU's caches miss the launches that are
// predicted, and catch up before one is simulated. The shadow of L2 rests while the same launches come round on the
// same data with the same traffic, since a whole period leaves it as it was.
#pragma once
#include "sim/engine/extrapolate/survey.h"
#include "sim/engine/gpu/gpu.h"

// What a survey has found of a launch.
typedef struct {
  const Kernel *kernel;
  uint64_t key;           // equal for launches that do the same to the same data
  Work work;              // of its blocks on the simulated machine
  uint32_t blocks;        // on the simulated machine
  uint32_t lasting_block; // those before it leave nothing in L2
  uint32_t cache_kib;     // of L1 after it. A launch that does not reach L1 leaves it as it was
  double lines;           // that it touches, roughly
} Outline;

typedef struct {
  Arena *arena;
  const Program *program;
  Sketchbook *book;
  Survey *survey;
  VECTOR(Outline) outlines;
  Map last_places;  // by key, 1 + the place of its last outline
  size_t period;    // the last launches equal those so many before them
  size_t streak;    // how many do
  size_t resting;   // the last launches that the shadow has not seen, apart from whole periods
  size_t simulated; // 1 + the place of the last launch that was
  bool is_at_rest;
} Chronicle;

// Adds a launch, and returns its outline. These functions end the life of sketches, as sketchbook_find does.
Outline chronicle_add(Chronicle *chronicle, const Kernel *kernel, uint32_t blocks, uint32_t wave);
// Readies the GPU's caches for the last launch, which is about to be simulated.
void chronicle_catch_up(Chronicle *chronicle, Gpu *gpu);
// Makes the last launch the survey's last, also if the shadow was at rest.
void chronicle_survey_last(Chronicle *chronicle, uint32_t wave);
