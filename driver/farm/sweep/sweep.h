// A sweep runs the points of one job on all ranks, and leaves their rows in a journal on rank 0.
// Every rank makes the same calls, with the same job and options, and gets the same answers:
//
//   sweep_open, sweep_begin, sweep_run, and in any case sweep_close
//
// Before it closes the sweep, rank 0 takes the rows, with sweep_read_rows or output_finish. One sweep may follow
// another on the same ranks. A search is one sweep, whose points become known round by round (rounds.h).
#pragma once
#include "driver/farm/farm.h"
#include "driver/farm/reuse/reuse.h"
#include "driver/farm/search/search.h"
#include "driver/store/output/output.h"

typedef struct {
  const char *job_name; // for the log
  const char *output;   // the result file; or NULL, for a journal that dies with the sweep
  const char *reuse;    // an earlier result whose rows are taken; or NULL
  Shard shard;          // its index and count; zeroed for the whole job
  uint32_t threads;     // of this rank
  bool force;           // discard an output or a journal that is in the way
  bool shares_nothing;  // each point gets a simulation of its own
  size_t trace_bytes;   // that a rank keeps of traces which it is not running; 0 means its share of the host
  bool is_dry;          // it will be opened, but not begun
  double start_seconds; // by clock_seconds, for the times that are reported
  double stop_seconds;  // by clock_seconds, when --stop-after ends it; or INFINITY
} SweepOptions;

// It must stay where it is. Start from a zeroed one.
typedef struct {
  SweepOptions options;
  Space space;
  Resolved resolved;
  Farm farm;
  Memo memo;
  uint64_t rows; // of this shard

  // On rank 0 only.
  Manifest manifest;
  Output output;
  Reuse reuse;
  bool reuses; // `reuse` is open
  Progress progress;
  Search search;      // if the space has a lattice
  bool cannot_resume; // the journal is of no use to this program
  uint64_t reused;    // rows
} Sweep;

typedef enum {
  SWEEP_COMPLETE,     // the journal has every row
  SWEEP_ALREADY_DONE, // the output is this job's finished result, so nothing was run
  SWEEP_STOPPED,      // by a signal or a deadline (stop.h); the same sweep resumes
  SWEEP_FAILED        // rank 0's error says why
} SweepEnd;

// Loads the job's inputs, and finds all that could keep it from running. It changes no file. The sweep's memory is the
// job's arena.
bool sweep_open(Sweep *sweep, const Ranks *ranks, const Job *job, const SweepOptions *options, Error *error);
// Opens the journal and the log, and takes the rows that can be reused.
bool sweep_begin(Sweep *sweep, Error *error);
// Runs the points that have no row yet, after it has compiled and captured what they need.
SweepEnd sweep_run(Sweep *sweep, Error *error);
void sweep_close(Sweep *sweep);

// For rank 0 alone.
void sweep_print_warnings(const Sweep *sweep);
void sweep_print_reused(const Sweep *sweep);
// The rows of /points that the sweep has, in memory.
bool sweep_read_rows(Sweep *sweep, Table *points, Error *error);
