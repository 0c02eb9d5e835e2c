// The costs that would be an improvement: those below a bound that no design so far matches in every goal. That region
// is kept as boxes that do not overlap. The gain of a design is the volume that it would take off the region, which for
// one goal is how much better it is than the best, and for several is its gain in hypervolume.
#pragma once
#include "sim/base/arena.h"

// Costs of one goal, in rising order.
typedef struct {
  double floor;  // few designs will go below it
  double fringe; // beyond it, volume counts for little. So the ends of a front get no more than their share of a search
  double bound;
} GoalSpan;

typedef struct {
  Arena *arena;
  size_t width;          // the number of goals
  const GoalSpan *spans; // for each goal
  VECTOR(double) boxes;  // for each, the least and the most cost of each goal
} Frontier;

Frontier frontier_start(Arena *arena, size_t width, const GoalSpan *spans);
// Designs that come in the order of their first cost make the fewest boxes. Of very many, the smallest are dropped.
void frontier_add(Frontier *frontier, const double *costs);
// The expected gain, if each cost is normally distributed. A deviation may be 0.
double frontier_gain(const Frontier *frontier, const double *means, const double *deviations);
