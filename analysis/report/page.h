// A study as one HTML page that needs no other file and no network.
#pragma once
#include "analysis/report/study.h"

// Where the results came from.
typedef struct {
  const char *title;
  const char *gap;      // why the file lacks some of its job's points, or NULL
  const char *unpriced; // a sentence on what the job varies at no price, or NULL
  Table facts;          // of one row: the file's name, versions and hashes
  const char *job;      // or NULL, and then the tables below are empty
  Table workloads;
  Table archs;
} PageSource;

// The style and the scripts of analysis/report/web, which cmake/report.cmake puts into the program.
extern const char page_css[];
extern const char page_js[];

// Writes the whole page in any case. It is false, with the reason, if gnuplot could not draw the figures.
bool page_write(const Study *study, const PageSource *source, FILE *out, Error *error);
