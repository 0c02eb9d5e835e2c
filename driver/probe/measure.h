// Builds the microbenchmarks for the GPU, and runs the cases.
#pragma once
#include "driver/probe/cases.h"

// Fills in each case's cycles and the clock, and warns if they were not steady.
bool measure_cases(const Workshop *workshop, const Device *device, Cases *cases, Error *error);
