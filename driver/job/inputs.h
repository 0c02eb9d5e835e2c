// The workloads and archs of a job, found, read and named. Each is read once, however often the job names it.
#pragma once
#include "driver/job/application.h"

// The names of all workloads, and those of all archs, must each fit one HDF5 enum. A name costs this much beyond its
// letters.
enum { NAMES_BYTE_LIMIT = 60000, NAME_EXTRA_BYTES = 4 };

typedef struct {
  VECTOR(Application) workloads;
  VECTOR(const Application *) applications; // the workloads, then all that run with them
  VECTOR(Arch) archs;
  // If `points` has such a column, the workload or the arch of each of its rows; or else NULL.
  uint32_t *row_workloads, *row_archs;
  VECTOR(Workload *) opened;
  Words paths; // of all that the job names, and of its own files
  Words warnings;
} Inputs;

// Start from a zeroed Inputs, and close it also after a failure.
bool inputs_load(const Job *job, Inputs *inputs, Error *error);
void inputs_close(Inputs *inputs);
