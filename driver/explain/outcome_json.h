// What `warpfarm sim --json` prints.
#pragma once
#include "driver/explain/findings/findings.h"
#include <stdio.h>

// One object: the labels, each metric (null where it is missing), and `parts`. With a profile, which must have
// kept its launches, it has `instructions`, `warp_stalls` and `findings` too. `findings` may be NULL, and is then null.
void outcome_json_print(FILE *out, Arena *arena, const char *arch_name, const Outcome *outcome, Profile *profile,
                        const Findings *findings);
