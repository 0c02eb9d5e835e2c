// How a response moves along each factor while all else stays the same, and how much of its variance that explains.
// Where rows differ in one factor alone, as in a grid, the curve is measured. Otherwise it is the model's (effects.h).
#pragma once
#include "analysis/model/effects.h"

enum { CURVES_MODELLED_PART_LIMIT = 8 }; // of more parts, the model is fitted to those least like the mean

// The response has a value for each row. It may be the mean of parts, such as workloads.
typedef struct {
  const double *mean;
  VECTOR(const double *) parts;
} Responses;

// One response along one factor.
typedef struct {
  const double *heights; // for each step, the change from the first; NULL for a part that was not modelled
  const Effect *effect;  // NULL if the heights are measured
  size_t highest;        // a step
  size_t lowest;         // a step
} Trend;

typedef struct {
  const Factor *factor;
  double share;   // of the variance of the mean response
  bool is_paired; // it is measured, and its steps are the factor's levels
  size_t step_count;
  const uint32_t *rows; // for each step, a row that has its value
  Trend mean;
  Trend *parts;
  double *most_rises; // if it is paired: for each step, the most by which a later one raises a single row's response
} Curve;

typedef struct {
  Curve *list; // one for each factor, the largest share first
  size_t count;
  size_t part_count;
  Effects model; // of the mean, and the source of all shares; it is empty if every curve is paired
} Curves;

// The factors must outlive the result.
Curves curves_find(Arena *arena, const Factors *factors, const Responses *responses);

static inline bool trend_is_supported(const Trend *trend) {
  return trend->heights && (!trend->effect || trend->effect->is_supported);
}

static inline double trend_rise(const Trend *trend, size_t from, size_t to) {
  return trend->heights[to] - trend->heights[from];
}

// What the model cannot tell from chance, between two steps. It is 0 for measured heights.
static inline double trend_margin(const Trend *trend, size_t from, size_t to) {
  return trend->effect ? effect_margin(trend->effect, from, to) : 0;
}
