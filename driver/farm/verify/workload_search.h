// Opens the workloads of a result: a written kernel from its stored text, and a trace from wherever its hash is found.
// A CUDA source gets only its hash, by which its captures are found in the cache.
#pragma once
#include "driver/store/output/run_log.h"

typedef struct {
  const Provenance *provenance;
  LoggedTraces places;   // where traces may be: those of the log, then those that the user gave
  bool has_several_ends; // the stored hashes end at different launches, so one trace may have several
  VECTOR(Workload *) opened;
  bool lacks_decoder; // a trace was read by another decoder than this build's, and no pack of that one was found
} WorkloadSearch;

// Reads the log, and takes the hashes of the paths that the user gave. Close the search also after a failure.
bool workload_search_start(WorkloadSearch *search, const Provenance *provenance, Texts paths, Error *error);
// Opens the workloads that the provenance supplies, and fails if a trace is nowhere.
bool workload_search_finish(WorkloadSearch *search, Error *error);
void workload_search_close(WorkloadSearch *search);
