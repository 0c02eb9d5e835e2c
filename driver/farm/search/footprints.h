// Whether a design's blocks fit on its SMs is known without simulating, so a search need not spend its budget to learn
// it. What a block takes depends only on the kernel's parameters, so it is kept for each set of them that was built.
#pragma once
#include "driver/job/space/space.h"
#include "sim/base/map.h"

typedef struct {
  const Space *space;
  Map places; // from a hash of a workload and its parameters to a place in `builds`, plus 1
  VECTOR(struct BuildFootprint) builds;
} Footprints;

// False if a kernel refuses its values or a block does not fit. Without `may_build`, a kernel that has not been built
// with these values is taken to fit.
bool footprints_fit(Footprints *footprints, const uint64_t *design, bool may_build);
