// The rows finished so far: the only state of a run. It is a folder in which each run appends to a file of its own.
// No lock is needed, since a row that is computed twice is the same row. Rows are numbered as in their shard.
#pragma once
#include "driver/store/journal/heartbeat.h"
#include "driver/store/rows/manifest.h"
#include "driver/store/rows/row.h"

typedef struct {
  Arena *arena;
  const char *folder; // NULL for a journal that dies with the program
  const Manifest *manifest;
  uint64_t tag;                        // of the manifest
  uint64_t rows;                       // that the journal has when it is complete
  VECTOR(const char *) files;          // the paths of the files of rows
  VECTOR(struct JournalEntry) entries; // where each record is
  bool is_sorted;                      // the entries are in the order of their rows
  Bytes buffer;                        // the frame that was read or written last

  // This run's file, which is the last of `files`.
  const char *stem; // its path without the suffix
  FILE *own;
  uint64_t own_size;
  Heartbeat *heartbeat;
  Runners other_runs; // that were alive when this one began

  // The earlier run's file that was read last.
  FILE *earlier;
  size_t earlier_index;
} Journal;

static inline const char *journal_folder(Arena *arena, const char *output) {
  return arena_printf(arena, "%s.journal", output);
}

// Finds the records that runs have left, and changes nothing. It fails if there are records of another manifest, and
// says how that differs. Close the journal also after a failure.
bool journal_open(Arena *arena, const char *folder, const Manifest *manifest, Journal *journal, Error *error);
// Like journal_open, but takes the manifest from the folder.
bool journal_inspect(Arena *arena, const char *folder, Journal *journal, Error *error);
void journal_close(Journal *journal);

// Makes the folder and this run's file. From then on, `status` sees a run with this many ranks.
bool journal_begin(Journal *journal, int ranks, Error *error);
bool journal_append(Journal *journal, RowRecord record, Error *error);
// When it returns, all records survive the end of this process, and a second later that of the host.
bool journal_flush(Journal *journal, Error *error);
// A path in the folder, for a file that goes when the journal does, or when a later run finds this one dead.
const char *journal_scratch_path(const Journal *journal);
// Closes the journal and takes back what this run wrote.
void journal_withdraw(Journal *journal);
// Removes the journal files of one manifest's tag, or all if that is NULL, and then the folder if it is empty.
bool journal_remove(const char *folder, const uint64_t *tag, Error *error);

// The rows below `end` that are missing, in rising order.
size_t journal_gaps(Journal *journal, uint64_t end, Arena *arena, Range **gaps);
uint64_t journal_count(Journal *journal); // of the rows that are there
// Visits each row that is there once, in order, and stops at a visit that fails.
typedef bool (*RowVisit)(void *context, uint64_t number, EncodedRow row, Error *error);
bool journal_walk(Journal *journal, RowVisit visit, void *context, Error *error);
bool journal_walk_range(Journal *journal, Range range, RowVisit visit, void *context, Error *error);
// The rows of /points that are there, in memory.
bool journal_read_table(Journal *journal, Table *points, Error *error);
