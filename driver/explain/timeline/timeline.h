// A timeline watches a run through the engine's observer, and writes what it kept once the run is over.
// What it keeps is bounded, however long the run is, and it says what was left out.
#pragma once
#include "sim/base/arena.h"
#include "sim/engine/simulate.h"
#include <stdio.h>

typedef struct {
  Observer observer;
  // The programs must still exist. Returns a sentence on what the file shows and what was cut.
  const char *(*write)(void *context, const Program *programs, FILE *out);
} Timeline;

Timeline perfetto_timeline(Arena *arena); // Chrome trace JSON
Timeline picture_timeline(Arena *arena);  // text, a column for each cycle
