// The covariance of the response at two designs, before any data. It is the sum of
// - a constant;
// - for each input a straight line, whose variance is fixed, so that the doubt about a slope is never tuned away;
// - for each input a curve (Wendland's function), or for a word an offset of its own;
// - the joint part: Matern's function of the distance, with 5/2 degrees of smoothness.
#pragma once
#include "analysis/model/portable.h"
#include "analysis/model/process.h"
#include <math.h>

static const double CONSTANT_VARIANCE = 1;
static const double LEAST_NOISE = 1e-6; // it keeps every covariance matrix well within what can be factored

static inline double line_variance(const Tuning *tuning) { return 1 / (double)(tuning->kinds.count + 1); }
static inline double line_shape(bool is_word, double a, double b) { return is_word ? a == b ? 0.5 : 0 : a * b; }

static inline double curve_shape(bool is_word, double a, double b) {
  if (is_word) return a == b ? 1 : 0;
  double near = 1 - 0.3 * fabs(a - b);
  return a * b + near * near * near * (4 - 3 * near);
}

static inline double squared_gap(bool is_word, double a, double b) {
  return is_word ? a == b ? 0 : 2 : (a - b) * (a - b);
}

static inline double joint_shape(double squared_distance) {
  double s = sqrt(squared_distance);
  return (1 + s + squared_distance * (1.0 / 3)) * portable_decay(s);
}

// Its derivative by the squared distance.
static inline double joint_slope(double squared_distance) {
  double s = sqrt(squared_distance);
  return (1 + s) * portable_decay(s) * (-1.0 / 6);
}

// Of one design with the first `count` examples of a process. It also gives the squared distances.
void covariance_row(const Process *process, const double *design, size_t count, double *row, double *distances);
