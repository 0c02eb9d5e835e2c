// The designs of a search. A design has a level on each dimension: an axis of the sweep, the archs, or the rows of
// `points`. It runs on every workload, so point N is design N / workloads. The search says which designs those are.
#pragma once
#include "driver/job/space/space.h"

typedef struct {
  const Variable *variable; // of an axis; NULL for the archs and for the rows of `points`
  bool is_archs;
  uint64_t count;  // of levels; at least 2
  uint32_t *order; // for each level, its place in the axis; NULL if the axis is too long to sort
} Dimension;

typedef struct Lattice {
  VECTOR(Dimension) dimensions;
  double size;      // all combinations of levels
  uint64_t count;   // designs that the search tries: its budget, or all that there are
  uint64_t *levels; // of each of them. Until the search has chosen one, it is a random design
  uint32_t *rounds; // of each of them, from 1
} Lattice;

// Gives the space its lattice and its count of points.
bool lattice_build(Space *space, Error *error);

static inline uint64_t *lattice_design(const Lattice *lattice, uint64_t number) {
  return lattice->levels + number * lattice->dimensions.count;
}

Value lattice_value(const Dimension *axis, uint64_t level); // numbers rise with the level
void lattice_point(const Space *space, const uint64_t *design, uint32_t workload, SpacePoint *point);
// Design `index` of a shuffle of all; false if there are not so many. At least `count` of them pass lattice_keeps.
bool lattice_draw(const Space *space, uint64_t index, uint64_t *design);
// Whether `where` holds on every workload. If it fails to give an answer, `keep` is false too.
bool lattice_keeps(const Space *space, const uint64_t *design, bool *keep, Error *error);
