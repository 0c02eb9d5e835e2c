// The most probable tuning makes the examples likely, and stays near what is believed before any data. Each
// hyperparameter climbs on a log scale by Rprop: its step follows the gradient's sign, and grows while that holds.
#include "analysis/model/covariance.h"

#include "analysis/model/triangle.h"

// A belief about a logarithm.
typedef struct {
  double typical;
  double deviation;
} Belief;

static Belief curve_belief(InputKinds kinds) { return (Belief){0.1 / (double)(kinds.count + 1), 2}; }
static Belief relevance_belief(InputKinds kinds) { return (Belief){1 / (double)(kinds.count + 1), 1.7}; }
static const Belief JOINT_BELIEF = {0.5, 1.2};
static const Belief NOISE_BELIEF = {0.003, 2.5};
static const double FARTHEST = 3.5; // deviations from the typical value

Tuning tuning_start(Arena *arena, InputKinds kinds) {
  Tuning tuning = {.kinds = kinds,
                   .curves = arena_alloc(arena, kinds.count, sizeof(double)),
                   .relevance = arena_alloc(arena, kinds.count, sizeof(double)),
                   .joint = JOINT_BELIEF.typical,
                   .noise = NOISE_BELIEF.typical};
  for (size_t input = 0; input < kinds.count; input++) {
    tuning.curves[input] = curve_belief(kinds).typical;
    tuning.relevance[input] = relevance_belief(kinds).typical;
  }
  return tuning;
}

// Adds what the pairs of one example with those before it give. `pull` is the derivative of the log likelihood by the
// covariance of each pair.
static void add_gradient(const Process *process, const double *design, const double *pull, size_t count,
                         Tuning *gradient) {
  const Tuning *tuning = process->tuning;
  double terms[count];
  double distances[count];
  double slopes[count];
  covariance_row(process, design, count, terms, distances);
  for (size_t i = 0; i < count; i++) {
    terms[i] = joint_shape(distances[i]);
    slopes[i] = pull[i] * tuning->joint * joint_slope(distances[i]);
  }
  gradient->joint += portable_dot(pull, terms, count);
  gradient->noise += pull[count - 1];
  for (size_t input = 0; input < tuning->kinds.count; input++) {
    const double *column = process->columns + input * process->count;
    bool is_word = tuning->kinds.is_word[input];
    double value = design[input];
    for (size_t i = 0; i < count; i++) {
      terms[i] = curve_shape(is_word, value, column[i]);
      distances[i] = squared_gap(is_word, value, column[i]);
    }
    gradient->curves[input] += portable_dot(pull, terms, count);
    gradient->relevance[input] += portable_dot(slopes, distances, count);
  }
}

static Tuning find_gradient(Arena *arena, const Tuning *tuning, Examples examples) {
  size_t count = examples.count;
  size_t width = tuning->kinds.count;
  Tuning gradient = {.curves = arena_alloc(arena, width, sizeof(double)),
                     .relevance = arena_alloc(arena, width, sizeof(double))};
  Process process = process_fit(arena, tuning, examples);
  double *inverse = arena_alloc(arena, triangle_start(count), sizeof *inverse);
  triangle_invert(process.lower, count, arena_alloc(arena, count * count, sizeof(double)), inverse);
  for (size_t i = 0; i < count; i++) {
    double *pull = inverse + triangle_start(i);
    for (size_t j = 0; j <= i; j++) pull[j] = process.weights[i] * process.weights[j] - pull[j];
    pull[i] /= 2; // every other pair stands in the matrix twice
    add_gradient(&process, examples.inputs + i * width, pull, i + 1, &gradient);
  }
  return gradient;
}

// `step` is the last one, with its sign; or 0.
static void climb(double *value, double gradient, Belief belief, double *step, double first_step) {
  double place = portable_log(*value / belief.typical);
  double slope = gradient * *value - place / (belief.deviation * belief.deviation);
  double size = *step == 0 ? first_step : fabs(*step) * (slope * *step > 0 ? 1.25 : 0.5);
  *step = copysign(fmin(size, 1), slope);
  double limit = FARTHEST * belief.deviation;
  *value = belief.typical * portable_exp(fmax(-limit, fmin(place + *step, limit)));
}

void tuning_improve(Arena *arena, Tuning *tuning, Examples examples, int steps, double first_step) {
  InputKinds kinds = tuning->kinds;
  Arena lasting = arena_scratch(arena);
  double *last_steps = arena_alloc(&lasting, 2 * kinds.count + 2, sizeof *last_steps);
  for (int i = 0; i < steps; i++) {
    Arena scratch = arena_scratch(arena);
    Tuning gradient = find_gradient(&scratch, tuning, examples);
    double *step = last_steps;
    climb(&tuning->joint, gradient.joint, JOINT_BELIEF, step++, first_step);
    climb(&tuning->noise, gradient.noise, NOISE_BELIEF, step++, first_step);
    for (size_t input = 0; input < kinds.count; input++) {
      climb(&tuning->curves[input], gradient.curves[input], curve_belief(kinds), step++, first_step);
      climb(&tuning->relevance[input], gradient.relevance[input], relevance_belief(kinds), step++, first_step);
    }
    arena_free(&scratch);
  }
  arena_free(&lasting);
}
