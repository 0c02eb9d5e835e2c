// The three files of a run or a merge: OUT.h5, the folder OUT.h5.journal, and OUT.h5.log.
// OUT.h5 appears only when it is complete, and what is not this job's is never replaced without --force.
#pragma once
#include "driver/process/command.h"
#include "driver/store/journal/journal.h"
#include "driver/store/results.h"

typedef struct {
  Arena *arena;
  const char *path; // NULL if the rows are only printed; then there is no log, and the journal is temporary
  const Manifest *manifest;
  Journal journal;
  FILE *log;
  bool force;          // what is there is discarded
  bool keeps_old_file; // even with `force`, until the new one replaces it
  bool is_finished;    // by another run, so there is nothing to do
  uint64_t resumed;    // rows that the journal already has
  Outcomes written;    // the rows, if this run has written the file
  const char *remark;  // with which output_report ends its line; or NULL
} Output;

// Fill `arena`, `path` and `manifest` first. This finds all that could keep the result from being written, such as its
// being one of `inputs`, and changes nothing. Close it in any case.
bool output_check(Output *output, const Words *inputs, bool force, Error *error);
// Discards what `force` allowed, and opens the journal and the log for writing.
bool output_begin(Output *output, int ranks, Error *error);
// Writes the result from the complete journal, and removes that. `go_on` is as for results_write.
bool output_finish(Output *output, bool (*go_on)(void), Error *error);
// Whether another run of this job has finished in the meantime. If so, what is left of the journal goes.
bool output_is_overtaken(Output *output);
// Says "OUT.h5: N points HOW" and how they came out, and gives the exit status for that.
ExitStatus output_report(const Output *output, const char *how);
void output_close(Output *output);
