// Opens the workloads of a result: a written kernel from its stored text, and a trace from wherever its hash is found.
#pragma once
#include "driver/verify/provenance.h"

typedef struct {
  const Provenance *provenance;
  const Workload **workloads; // for each that is stored
  VECTOR(Workload *) opened;
  Words tried; // paths
} Finder;

// Opens the paths that the user gave. Close the finder also after a failure.
bool finder_start(Finder *finder, const Provenance *provenance, Texts paths, Error *error);
// Opens all others, and fails if a trace is nowhere.
bool finder_finish(Finder *finder, Error *error);
void finder_close(Finder *finder);
