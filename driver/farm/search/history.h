// What a search knows: each design that it has tried, what came of it, and which are the best.
#pragma once
#include "analysis/model/process.h"
#include "driver/farm/search/footprints.h"
#include "driver/farm/search/targets.h"

typedef struct {
  const uint64_t *design;
  const double *inputs; // the design, as the model takes it
  double *numbers;      // of each target
  double *forecasts;    // of each target
  bool has_numbers;     // it ran on every workload, and every target has a value
} Trial;

typedef struct {
  Arena *arena;
  const Space *space;
  Targets targets;
  Footprints footprints;
  InputKinds kinds;
  Scale *scales; // for each dimension that is a number
  Map tried;     // the keys of the designs that were chosen, also in this round
  VECTOR(Trial) trials;
  size_t measured;      // trials that have numbers
  VECTOR(size_t) front; // trials that keep the constraints, and that no other such trial matches in every goal
  double least[SEARCH_GOAL_LIMIT]; // of each goal's numbers
  double most[SEARCH_GOAL_LIMIT];
} History;

// It must stay where it is.
bool history_start(History *history, const Space *space, Error *error);
uint64_t history_key(const History *history, const uint64_t *design);
void history_place(const History *history, const uint64_t *design, double *inputs);
// `rows` is as for targets_measure, or NULL if the design did not run on every workload.
void history_add(History *history, const uint64_t *design, const Value *rows);

// A target's number on the scale of the model, where less is better. For a goal that has always been positive, that is
// its logarithm.
double history_cost(const History *history, size_t target, double number);
// The cost of a forecast, or 0 if it has none.
double history_offset(const History *history, size_t target, double forecast);
// The sum of what a trial with numbers breaks its constraints by.
double history_excess(const History *history, const Trial *trial);
