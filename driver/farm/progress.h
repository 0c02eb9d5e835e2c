// Tells the user how a run goes: a bar on a terminal and plain lines elsewhere, warnings, and the log.
#pragma once
#include "driver/job/space/space.h"
#include "driver/store/rows/row.h"
#include "driver/store/rows/shard.h"
#include "sim/base/map.h"

typedef struct {
  const Space *space;
  Shard shard;
  FILE *log;        // or NULL; then the first few rows that are not ok are explained on standard error at the end
  uint64_t done;    // points with a row
  uint64_t resumed; // points whose rows came from earlier runs
  uint64_t outcomes[STATUS_FAILED + 1]; // of this run's rows, how many have each status
  uint64_t simulations;                 // that this run has made, if it shares them
  uint64_t reports;                     // from other ranks
  double start_seconds;
  double row_seconds;  // when the last row came
  double next_seconds; // when progress is next shown
  bool on_terminal;
  bool bar_shown;
  Map silent_ranks;           // that the log has named
  const char *best;           // what a search has found so far; or NULL
  Words warnings;             // that have been given
  VECTOR(const char *) notes; // on rows that are not ok, if there is no log
} Progress;

Progress progress_start(const Space *space, Shard shard, uint64_t resumed, FILE *log);
void progress_add(Progress *progress, RowRecord record);
void progress_show(Progress *progress); // if it is time to
void progress_end(Progress *progress);
void progress_print_notes(const Progress *progress);

// Appends "5 s", "12 min" or "3.5 h".
void progress_append_duration(Error *line, double seconds);
// Appends ", 40/s, 12 min left", if there is a rate. If rows are overdue at that rate, it says since when instead.
void progress_append_outlook(Error *line, double rate, uint64_t left, double rowless_seconds);
