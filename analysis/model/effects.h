// What each factor does to a response, such as the logarithm of each design's speed, and how far the rows support that.
// It knows nothing of goals or sentences. The model is that of the search (process.h).
#pragma once
#include "analysis/model/factors.h"
#include "analysis/model/process.h"

enum {
  EFFECTS_ROW_LIMIT = 800, // of more rows, the model learns from a sample of this size, and is tested on others
  EFFECTS_LEAST_ROWS = 8   // with fewer, the model cannot be tested, and no effect is supported
};

// The response along one factor, averaged over what the rows have in all other factors.
typedef struct {
  const Factor *factor;
  size_t step_count; // all of its levels; or 12 of a number's, from the least to the largest, or 48 of its words
  uint32_t *rows;    // for each step, a row that has its value
  double *heights;   // for each step, the change of the response from the first step
  double *margins;   // for effect_margin
  size_t highest;    // a step
  size_t lowest;     // a step
  // Whether some two steps differ by more than their margin. If not, the rows show no effect of the factor on its own,
  // and one of under effect_margin(effect, highest, lowest) would be missed.
  bool is_supported;
  double share;   // of the response's variance, that the factor explains on its own; 0 unless that is supported
  bool interacts; // what it does depends on other factors, by more than the model's error
} Effect;

typedef struct {
  Effect *list; // one for each factor, the largest share first
  size_t count;
  size_t fitted_rows;
  double error;     // cross-validated: the root mean square error on rows that the fit had not seen
  double explained; // the share of the variance of those rows that it predicted; about 0, or less, if it is of no use
} Effects;

// `response` has a finite value for each row of the factors, which must outlive the result.
Effects effects_find(Arena *arena, const Factors *factors, const double *response);
// The least difference between the heights of two steps that is not put down to chance.
static inline double effect_margin(const Effect *effect, size_t step, size_t other) {
  return effect->margins[step * effect->step_count + other];
}
