// The applications of a job that are CUDA sources. Each stands in its mix as a workload without code, whose parameters
// are its macros; variants.h gives a point the code.
#pragma once
#include "driver/job/inputs/inputs.h"

// Fails if an entry has keys that only a .cu workload takes, or the job has -D and no such workload.
bool cuda_apps_check(const Job *job, const Listing *listing, Error *error);
// Sets the application's `source`, and gives the workload that stands for it. NULL on failure.
const Workload *cuda_apps_open(const Job *job, Inputs *inputs, ListedApp *app, Error *error);
