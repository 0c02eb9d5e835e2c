// The points of a job. A point is a number, and its values come from arithmetic on that number.
// Once built, a space is constant, so threads share it, and every rank builds the same one. Only a search changes its
// designs, between two rounds.
#pragma once
#include "driver/job/inputs/variants.h"
#include "driver/job/space/variables.h"
#include "sim/api/outcome.h"
#include "sim/api/reduction.h"

#define SPACE_LIMIT UINT64_C(1000000000)

typedef struct {
  const Job *job;
  Inputs inputs;
  Variables variables;
  const Column *designs;   // or NULL
  uint64_t count;          // of points
  uint64_t candidates;     // the points before `where`
  uint64_t grid;           // all combinations of the axes
  SampleMethod method;     // the job's, or none if it asks for more than the grid
  uint64_t *draws;         // for each workload, its rows of the sweep
  uint64_t *starts;        // the first candidate of each workload; or of each row of `points` if they name workloads
  uint64_t *kept;          // with `where`, a bit for each candidate
  uint64_t *kept_before;   // for each group of those bits, how many are set before it
  struct Lattice *lattice; // of a search (lattice.h), in place of the last five; or NULL
  Variants variants; // of its CUDA sources. They are noted and opened after the rest is built, and before points run
} Space;

// A point, with its place in the job and the values of the job's variables.
typedef struct {
  Point point;
  uint32_t workload;                // an index in Inputs.workloads
  uint32_t arch;                    // an index in Inputs.archs
  size_t row;                       // of `points`
  bool in_range;                    // false if a derived value is not, and then the point cannot run
  Error why;                        // names that value
  Value values[VARIABLE_LIMIT + 1]; // of the variables, and last the area
  VariantsState variants;           // if they are not ready, `why` says so
} SpacePoint;

// Loads the job's inputs and checks all that can be checked without running. Close it also after a failure.
bool space_build(const Job *job, Space *space, Error *error);
// The same, but traces go unread on a shelf (inputs/shelf.h), and must be checked before any of their points is used.
bool space_build_shelved(const Job *job, size_t trace_budget_bytes, Space *space, Error *error);
void space_close(Space *space);

void space_point(const Space *space, uint64_t number, SpacePoint *point);
uint32_t space_workload(const Space *space, uint64_t number); // much quicker than the whole point
uint32_t space_round(const Space *space, uint64_t number);    // 0 unless the job searches
// Points with the same value follow one another, and have one workload.
uint64_t space_stretch(const Space *space, uint64_t number);
// Appends what tells this point from the others, such as "chain, h100, sms=16".
void space_describe(const Space *space, const SpacePoint *point, Error *text);
// As outcome_build, but a point that is out of range, or whose variant has failed, is infeasible.
bool space_build_outcome(const SpacePoint *point, LastBuild *last, Outcome *outcome, Error *error);
bool space_run(const SpacePoint *point, const Options *options, Outcome *outcome, Error *error); // and simulates it
// As point_reduce. It loads no trace.
bool space_reduce(const Space *space, uint64_t number, Reducer *reducer, Reduction *reduction, Error *error);

// Whether launches on different streams wait for one another, and the job does not seem to know.
bool space_serialises_streams(const Space *space);
void space_warn_of_streams(Space *space); // if so, and as far as its workloads are known

typedef VECTOR(uint64_t) PointNumbers;

// Notes the variants of a point. If it is the first with those, its number is added to `firsts`, which may be NULL.
bool space_note_variants(Space *space, uint64_t number, PointNumbers *firsts, Error *error);
// Of those that are noted, how many must still be made.
size_t space_count_missing_variants(const Space *space);
