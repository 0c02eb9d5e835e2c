// A result against a reference: measurements in a CSV file (measurements.h), a profiler's export (profiler/), or
// another result. Rows are paired on labels and parameters, and each shared metric gets an error relative to the
// reference. Only the keys stay in memory. A metric is read when its turn comes.
#pragma once
#include "analysis/compare/join.h"
#include "analysis/table/prose.h"

typedef struct {
  const char *own_path;
  const char *other_path;
  const Sheet *own;           // the result's points, or its launches (launch_rows.h); its arena holds the comparison
  const Sheet *parts;         // the result's table of that name, or NULL
  bool chooses_launches;      // its job runs only some launches of a workload
  const Sheet *other;         // the reference
  const size_t *lines;        // for measurements, the line of each row in their file; otherwise NULL
  const char *const *reasons; // for each row of a profile, why it can have no partner, or NULL; NULL for other files
  const char *form;           // for a profile, what its rows are; otherwise NULL
  Counterparts keys;
  Counterparts metrics;
  Phrases unused; // the columns of the measurements that play no part
  Phrases notes;  // sentences on what was set aside, and why
  Join join;
  Sheet own_paired;   // a row for each pair
  Sheet other_paired; // a row for each pair
} Comparison;

// The comparison starts with its paths and `own`. The other result must outlive it.
void compare_with_result(Comparison *comparison, const Sheet *other);
// Pairs the rows of a comparison that has its reference and its keys.
void compare_pair_rows(Comparison *comparison);
// Drops all metrics but these.
bool compare_keep_metrics(Comparison *comparison, const char *const *names, size_t count, Error *error);

static inline bool compare_has_measurements(const Comparison *comparison) { return comparison->lines; }

// Two columns, side by side: row i of each belongs to the same pair of rows.
typedef struct {
  Column own;
  Column other;
  size_t count;
} PairedValues;

// For `count` pairs of rows, from `first` on. The caller may free the arena at once.
PairedValues compare_read(const Comparison *comparison, Counterpart columns, size_t first, size_t count, Arena *arena);
// False if a read from either table has failed so far. Its values are then missing, and must not be shown.
bool compare_check(const Comparison *comparison, Error *error);
