// For `run --dry-run`: what a job will cost, from a few of its points. It takes a few seconds at most.
#pragma once
#include "driver/store/rows/manifest.h"

// Prints the size of the file, and the core-hours of `left` of the manifest's rows. If points share simulations, it
// also prints how many there are.
bool estimate_print(const Space *space, const Manifest *manifest, uint64_t left, bool shares, FILE *out, Error *error);
