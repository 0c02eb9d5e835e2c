// A study as one HTML page that needs no other file and no network.
#pragma once
#include "analysis/report/study.h"

typedef struct {
  const char *title;
  const char *gap; // why the file lacks some of its job's points, or NULL
  Table facts;     // of one row: the file's name, versions and hashes
  Table workloads, archs;
  const char *job; // or NULL, and then the two tables are empty
} Provenance;

// Writes the whole page in any case. It is false, with the reason, if gnuplot could not draw the figures.
bool page_write(const Study *study, const Provenance *provenance, FILE *out, Error *error);
