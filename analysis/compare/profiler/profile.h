// A profiler's export as the reference of a comparison.
#pragma once
#include "analysis/compare/measurements.h"

// Reads the reference: as a profile if it is one, and otherwise as a table of measurements. The comparison starts with
// its paths, `own` and `parts`.
bool profile_or_table_compare(Comparison *comparison, const CsvReading *reading, Error *error);
