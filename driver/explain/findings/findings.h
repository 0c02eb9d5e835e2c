// What is wrong with the code, and what mending it would gain. A profile raises a suspicion, and a rerun without the
// fault decides whether it is worth a finding.
#pragma once
#include "driver/explain/findings/fault.h"

typedef VECTOR(Finding) Findings;

// The largest gain first. The kernels must have their code. False if memory ran out.
bool findings_make(Arena *arena, const Outcome *outcome, RunKernels kernels, Findings *findings, Error *error);

// "Spills: mended, the kernel would be 30% faster." The kernel is named if `of_several`.
const char *finding_headline(Arena *arena, const Finding *finding, bool of_several);
// The evidence with its lines, and the remedy.
const char *finding_details(Arena *arena, const Finding *finding);
