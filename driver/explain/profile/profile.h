// A profile watches a run through the engine's observer, and adds up the cost of each static instruction.
// The launches of one application that have one name are one kernel, and their costs are added up.
#pragma once
#include "driver/explain/profile/code.h"
#include "sim/api/point.h"

typedef struct Profile Profile;

// Without `keeps_launches`, its memory grows with the kernels and not with their launches.
Profile *profile_create(Arena *arena, const Point *point, bool keeps_launches);
Observer profile_observer(Profile *profile);
// Frees the costs of launches that never ended. `profile` may be NULL.
void profile_end_run(Profile *profile);

// These are for after a run whose status is ok. They point into its programs.
const Cost *profile_total(const Profile *profile);
const Code *profile_kernel(Profile *profile, uint32_t application, const char *name);
const Code *profile_launch(Profile *profile, uint32_t application, uint32_t launch); // needs keeps_launches
