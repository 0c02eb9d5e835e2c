// The workloads and archs of a job, found, named and read. Each is read once, however often the job names it.
#pragma once
#include "driver/capture/source/cuda_source.h"
#include "driver/job/inputs/shelf.h"
#include "driver/job/job.h"
#include "sim/api/mix.h"

// The names of all workloads, and those of all archs, must each fit one HDF5 enum.
enum {
  NAMES_BYTE_LIMIT = 60000,
  NAME_EXTRA_BYTES = 4 // what a name costs there beyond its letters
};

// An application as the job lists it, once its pattern is matched.
typedef struct {
  const char *name; // NULL until it is given or chosen
  const char *path;
  JobPlace place;
  Values launches; // counted from 1; none means all
  uint32_t sms;    // its own limit, in place of sms_per_app; or 0
  CudaOptions cuda;
  const CudaSource *source; // of a .cu workload, once it is open; or NULL
} ListedApp;

// What a row's `workload` stands for: an application, and those that share the GPU with it.
typedef struct {
  const char *name; // of all together
  VECTOR(ListedApp) apps;
} ListedWorkload;

typedef VECTOR(ListedWorkload) Listing;

// A row of a result's /provenance/workloads.
typedef struct {
  const char *name;
  const char *path;
  const Workload *workload;
  const CudaSource *cuda; // or NULL
} WorkloadSource;

typedef struct {
  Listing listing;
  VECTOR(Mix) workloads;          // the entries of `listing`, opened
  VECTOR(WorkloadSource) sources; // each entry's first application under the entry's name, then all other applications
  VECTOR(Arch) archs;
  uint32_t *row_workloads; // for each row of `points`, if that has a column `workload`; or NULL
  uint32_t *row_archs;     // for each row of `points`, if that has a column `arch`; or NULL
  VECTOR(Workload *) opened;
  size_t trace_budget_bytes; // if it is set before inputs_load, traces are not read, but go on a shelf with this budget
  Shelf *shelf;              // NULL if none has
  Words paths;               // of all that the job names, and of its own files
  Words warnings;

  // Set if any application is a CUDA source.
  bool has_cuda;
  Cache cache;
  const char *compiler; // as in CudaSource; NULL for a job from a result
} Inputs;

// Start from a zeroed Inputs, and close it also after a failure.
bool inputs_load(const Job *job, Inputs *inputs, Error *error);
// Whether applications of one name have one content. With a shelf, that is known only once its traces are checked.
bool inputs_check_partners(const Inputs *inputs, Error *error);
void inputs_close(Inputs *inputs);
