// The response is centred and scaled to a variance of 1 inside, and all that leaves is in its own unit again.
#include "analysis/model/covariance.h"

#include "analysis/model/triangle.h"

Scale scale_make(double least, double least_positive, double most) {
  Scale scale = {.is_log = least >= 0 && most > 0, .shift = least > 0 ? 0 : least_positive, .half_width = 1};
  double low = scale_place(scale, least);
  double high = scale_place(scale, most);
  scale.middle = low / 2 + high / 2;
  if (high > low) scale.half_width = high / 2 - low / 2;
  return scale;
}

double scale_place(Scale scale, double value) {
  return ((scale.is_log ? portable_log(value + scale.shift) : value) - scale.middle) / scale.half_width;
}

// Each caller passes a constant `is_word`, which leaves a loop without branches.
static inline void add_input(const Tuning *tuning, size_t input, bool is_word, double value, const double *column,
                             size_t count, double *restrict row, double *restrict distances) {
  double line = line_variance(tuning);
  double curve = tuning->curves[input];
  double relevance = tuning->relevance[input];
  for (size_t i = 0; i < count; i++) {
    row[i] += line * line_shape(is_word, value, column[i]) + curve * curve_shape(is_word, value, column[i]);
    distances[i] += relevance * squared_gap(is_word, value, column[i]);
  }
}

void covariance_row(const Process *process, const double *design, size_t count, double *row, double *distances) {
  const Tuning *tuning = process->tuning;
  for (size_t i = 0; i < count; i++) {
    row[i] = CONSTANT_VARIANCE;
    distances[i] = 0;
  }
  for (size_t input = 0; input < tuning->kinds.count; input++) {
    const double *column = process->columns + input * process->count;
    if (tuning->kinds.is_word[input])
      add_input(tuning, input, true, design[input], column, count, row, distances);
    else
      add_input(tuning, input, false, design[input], column, count, row, distances);
  }
  double joint = tuning->joint;
  for (size_t i = 0; i < count; i++) row[i] += joint * joint_shape(distances[i]);
}

static void measure_response(Process *process, const double *response) {
  double count = (double)process->count;
  double squares = 0;
  for (size_t i = 0; i < process->count; i++) process->mean += (response[i] - response[0]) / count;
  process->mean += response[0];
  for (size_t i = 0; i < process->count; i++) squares += (response[i] - process->mean) * (response[i] - process->mean);
  process->spread = fmax(sqrt(squares / count), 1e-9);
}

Process process_fit(Arena *arena, const Tuning *tuning, Examples examples) {
  size_t count = examples.count;
  size_t width = tuning->kinds.count;
  Process process = {.tuning = tuning,
                     .count = count,
                     .columns = arena_alloc(arena, count * width, sizeof(double)),
                     .lower = arena_alloc(arena, triangle_start(count), sizeof(double)),
                     .weights = arena_alloc(arena, count, sizeof(double))};
  double distances[count];
  measure_response(&process, examples.response);
  for (size_t i = 0; i < count; i++) {
    const double *design = examples.inputs + i * width;
    double *row = process.lower + triangle_start(i);
    for (size_t input = 0; input < width; input++) process.columns[input * count + i] = design[input];
    covariance_row(&process, design, i + 1, row, distances);
    row[i] += tuning->noise + LEAST_NOISE;
    process.weights[i] = (examples.response[i] - process.mean) / process.spread;
  }
  triangle_factor(process.lower, count);
  triangle_solve(process.lower, count, process.weights);
  triangle_solve_transposed(process.lower, count, process.weights);
  return process;
}

double process_mean(const Process *process, const double *design, double *link) {
  double distances[process->count];
  covariance_row(process, design, process->count, link, distances);
  return process->mean + process->spread * portable_dot(link, process->weights, process->count);
}

double process_covariance(const Process *process, const double *design, const double *link, const double *other,
                          const double *other_link) {
  Process single = {.tuning = process->tuning, .count = 1, .columns = (double *)other};
  double prior;
  double distance;
  covariance_row(&single, design, 1, &prior, &distance);
  return (prior - portable_dot(link, other_link, process->count)) * process->spread * process->spread;
}

double process_variance(const Process *process, const double *design, double *link) {
  triangle_solve(process->lower, process->count, link);
  return fmax(process_covariance(process, design, link, design, link), 0);
}
