// The traces of a sweep, which a rank loads when it needs them and drops when they take too much memory.
// A mix points at a trace's face: a workload that has its hashes once it is checked, and its program
// while it is loaded.
#pragma once
#include "driver/job/inputs/launches.h"
#include "driver/job/job.h"
#include "sim/base/map.h"
#include <pthread.h>

enum { SHELVED_HEADER_BYTES = 256 };

// An application that runs a trace.
typedef struct {
  App *app;
  const Values *launches;
  JobPlace place;
} TraceUse;

typedef struct {
  const char *name; // of its first use
  const char *path;
  JobPlace place;
  LaunchLists launches; // of all uses
  VECTOR(TraceUse) uses;
  Workload face;
  bool is_wanted; // it must be checked
  int checker;    // the rank that does so

  // The shelf's lock guards these.
  enum { TRACE_ABSENT, TRACE_LOADING, TRACE_LOADED } state;
  Workload loaded;
  char header[SHELVED_HEADER_BYTES]; // of a packed file, as it was when it was loaded
  size_t bytes;
  uint32_t readers;
  int64_t last_use;
} ShelvedTrace;

typedef struct Shelf {
  VECTOR(ShelvedTrace *) traces;
  Map places;          // by the address of a face, 1 + its trace's place
  size_t budget_bytes; // before a trace is loaded, those that nobody reads are dropped until the rest fit this
  pthread_mutex_t lock;
  pthread_cond_t load_ended;
  size_t held_bytes;
  int64_t uses; // so far
} Shelf;

Shelf *shelf_start(Arena *arena, size_t budget_bytes);
ShelvedTrace *shelf_add(Arena *arena, Shelf *shelf, ShelvedTrace trace);

// In all of these, the shelf may be NULL.
void shelf_close(Shelf *shelf);
ShelvedTrace *shelf_find(const Shelf *shelf, const Workload *face);      // or NULL
void shelf_want(Shelf *shelf, const Mix *mix);                           // marks its traces as wanted
bool shelf_was_checked_by(const Shelf *shelf, const Mix *mix, int rank); // each of its traces, if it has any

// Any thread may call these. Between the two, the programs of the mix are there. It fails if a trace cannot be loaded,
// or is no longer the one that was checked.
bool shelf_borrow(Shelf *shelf, const Mix *mix, Error *error);
void shelf_return(Shelf *shelf, const Mix *mix);
// A packed file is mapped, so whoever writes into it changes a borrowed program. This fails once that has happened.
bool shelf_check_unchanged(const Shelf *shelf, const Mix *mix, Error *error);

// Borrows and returns one trace. Of those that no point has used yet, the one that was loaded last is dropped first,
// since a rank runs its traces in the order in which it has checked them.
bool shelf_borrow_to_check(Shelf *shelf, ShelvedTrace *trace, Error *error);
void shelf_return_checked(Shelf *shelf, ShelvedTrace *trace);
