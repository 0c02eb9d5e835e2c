// For each record of a profile, the keys of the result's row that it measures.
#pragma once
#include "analysis/compare/launch_rows.h"
#include "analysis/compare/profiler/values.h"

// A row of the reference. The keys that a result does not need are missing.
typedef struct {
  size_t record;
  Value workload;
  Value application;
  Value launch;
  Value kernel;
  const char *reason; // why there is no such row, or NULL
} Partner;

typedef struct {
  VECTOR(Partner) rows; // a record is listed for each workload that has its launch
  size_t *leaders;      // for each record, the one that its values count for: in a summary, its kernel's first
  LaunchRows launches;  // empty if the result has no parts
} Partners;

// Makes the result's launches `own`, if it has them. Of the settings, `launch` is that of the profile's first launch.
bool partners_find(Comparison *comparison, const ProfilerFile *file, ProfiledMetrics metrics, const CsvReading *reading,
                   Partners *partners, Error *error);
