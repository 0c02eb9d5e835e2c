// A mean over designs is linear in the process, so its value and its doubt have a closed form. The lines and curves of
// the other inputs are the same at every value, so they are left out, and only the joint part is averaged.
#include "analysis/model/covariance.h"

#include "analysis/model/triangle.h"

// From each design to each of `others`, along all inputs but the section's.
static double *other_distances(Arena *arena, const Tuning *tuning, size_t skipped, Examples designs, size_t count,
                               const double *others, size_t row_stride, size_t input_stride) {
  size_t width = tuning->kinds.count;
  double *distances = arena_alloc(arena, count * designs.count, sizeof *distances);
  for (size_t i = 0; i < count; i++)
    for (size_t input = 0; input < width; input++) {
      double value = others[i * row_stride + input * input_stride];
      for (size_t j = 0; input != skipped && j < designs.count; j++)
        distances[i * designs.count + j] += tuning->relevance[input] * squared_gap(tuning->kinds.is_word[input], value,
                                                                                   designs.inputs[j * width + input]);
    }
  return distances;
}

// Between two values of the input, averaged over pairs of designs that are otherwise so far apart.
static double mean_covariance(const Tuning *tuning, size_t input, double a, double b, const double *distances,
                              size_t count) {
  bool is_word = tuning->kinds.is_word[input];
  double own = tuning->relevance[input] * squared_gap(is_word, a, b);
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += joint_shape(distances[i] + own);
  return line_variance(tuning) * line_shape(is_word, a, b) + tuning->curves[input] * curve_shape(is_word, a, b) +
         tuning->joint * sum / (double)count;
}

// Fills the means, and gives each value's whitened link.
static double *find_means(Arena *arena, const Process *process, Examples designs, Section *section) {
  const Tuning *tuning = process->tuning;
  size_t count = process->count;
  const double *column = process->columns + section->input * count;
  const double *distances = other_distances(arena, tuning, section->input, designs, count, process->columns, 1, count);
  double *links = arena_alloc(arena, section->count * count, sizeof *links);
  for (size_t step = 0; step < section->count; step++) {
    double *link = links + step * count;
    for (size_t i = 0; i < count; i++)
      link[i] = mean_covariance(tuning, section->input, section->values[step], column[i], distances + i * designs.count,
                                designs.count);
    section->means[step] = process->spread * portable_dot(link, process->weights, count);
    triangle_solve(process->lower, count, link);
  }
  return links;
}

void process_section(Arena *arena, const Process *process, Examples designs, Section *section) {
  const Tuning *tuning = process->tuning;
  size_t steps = section->count;
  Arena scratch = arena_scratch(arena);
  section->means = arena_alloc(arena, steps, sizeof(double));
  section->differences = arena_alloc(arena, steps * steps, sizeof(double));
  const double *links = find_means(&scratch, process, designs, section);
  const double *distances =
      other_distances(&scratch, tuning, section->input, designs, designs.count, designs.inputs, tuning->kinds.count, 1);
  double *covariances = arena_alloc(&scratch, triangle_start(steps), sizeof *covariances);
  for (size_t a = 0; a < steps; a++) {
    double *row = covariances + triangle_start(a);
    for (size_t b = a + 1; b--;) {
      row[b] = mean_covariance(tuning, section->input, section->values[a], section->values[b], distances,
                               designs.count * designs.count) -
               portable_dot(links + a * process->count, links + b * process->count, process->count);
      double variance = row[a] + covariances[triangle_start(b) + b] - 2 * row[b];
      section->differences[a * steps + b] = section->differences[b * steps + a] =
          fmax(variance, 0) * process->spread * process->spread;
    }
  }
  arena_free(&scratch);
}
