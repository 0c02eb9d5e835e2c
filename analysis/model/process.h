// A Gaussian process: it predicts a response at any design from those that are known, and says how unsure it is.
// Numbers are placed on log scales, on which a machine's time is close to a sum of one curve for each parameter. So the
// process is such a sum, plus a part in which the inputs act together, plus noise. The data decide how much of each.
// All results are the same to the last bit on every host (portable.h).
#pragma once
#include "sim/base/arena.h"

// Places the values of a number between -1 and 1.
typedef struct {
  bool is_log;
  double shift; // added before the logarithm, so that 0 has a place
  double middle;
  double half_width;
} Scale;

Scale scale_make(double least, double least_positive, double most);
double scale_place(Scale scale, double value);

// An input is a place on a Scale, or any number that stands for a word.
typedef struct {
  size_t count;
  const bool *is_word;
} InputKinds;

typedef struct {
  size_t count;
  const double *inputs; // row after row
  const double *response;
} Examples;

// The hyperparameters. Variances are in units of the response's own.
typedef struct {
  InputKinds kinds;
  double *curves;    // for each input, the variance of its own curve
  double *relevance; // for each input, how quickly the joint part changes along it
  double joint;      // the variance of the joint part
  double noise;      // the variance of what no smooth function explains
} Tuning;

// What is believed before any data.
Tuning tuning_start(Arena *arena, InputKinds kinds);
// Moves towards the most probable tuning. Each step costs as much as three fits.
void tuning_improve(Arena *arena, Tuning *tuning, Examples examples, int steps, double first_step);

typedef struct {
  const Tuning *tuning;
  size_t count;    // of examples
  double *columns; // their inputs, input after input
  double mean;     // of their response
  double spread;   // its standard deviation
  double *lower;   // the Cholesky factor of their covariance
  double *weights; // of each in a prediction
} Process;

// There is at least one example. It takes time in proportion to the cube of their number. The tuning must outlive it.
Process process_fit(Arena *arena, const Tuning *tuning, Examples examples);

// Gives the mean, and fills `link` with the design's covariance with each example.
double process_mean(const Process *process, const double *design, double *link);
// Gives the variance of a design, without the noise. It whitens the link of process_mean, which costs more than that.
double process_variance(const Process *process, const double *design, double *link);
// Of two designs, with their whitened links.
double process_covariance(const Process *process, const double *design, const double *link, const double *other,
                          const double *other_link);
static inline double process_noise(const Process *process) {
  return process->tuning->noise * process->spread * process->spread;
}

// The mean response of some designs, if all had the same value of one input.
typedef struct {
  size_t input;
  size_t count;
  const double *values;
  double *means;       // for each value, less a constant
  double *differences; // count by count: the variance of the difference of two means
} Section;

// Fills `means` and `differences`. Only the inputs of `designs` are read.
void process_section(Arena *arena, const Process *process, Examples designs, Section *section);
