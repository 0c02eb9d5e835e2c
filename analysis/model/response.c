// The regression is Gauss-Newton with reweighting: each step renews the variances and the weights, and then solves the
// normal equations of the unknowns that have moved.
#include "analysis/model/response.h"

#include "analysis/model/portable.h"
#include "analysis/model/triangle.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double FREEDOM = 4;            // the degrees of freedom of Student's t
static const double EXPECTED_ERROR = 0.005; // each group's scale starts from one imagined error of this size
static const double LARGE_ERROR = 0.015;    // a scale is the less likely by e for each time that it is this large
static const double LEAST_ERROR = 0.0005;   // straight pieces are no better than this
static const double REACH = 0.7;            // how far a curve is trusted beyond its outer knots
static const double SETTLED_COST = 0.02;    // a smaller gain ends the steps
static const double COARSE_VALUE = 50;      // rounding a smaller integer matters to the other unknowns
static const double BINARY_ODDS = 2;        // the logarithm of the odds for a power of two, against a number near it
static const double LEAST_ENTRY_COST = 0.7;
// The most probable estimate would leave out small moves that still improve predictions, so fine tuning costs less.
static const double TUNING_WEIGHT = 0.7;
enum { STEP_LIMIT = 20, HALVING_LIMIT = 4, ASSESSING_STEPS = 30, SPARE_VECTORS = 4 };

// One linearisation. Its vectors lie in the response's room.
typedef struct {
  const Response *response;
  size_t moved[UNKNOWN_LIMIT];
  size_t count;     // of `moved`
  double *errors;   // at the estimate
  double *roots;    // of the errors' weights
  double *weighted; // the errors times those roots
  double *column;   // spare
  double *slopes;   // for each of `moved`, the weighted slope of each error
  double *normal;   // the factor of the normal matrix
} Regression;

void response_allocate(Arena *arena, Response *response) {
  size_t errors = response->error_count, unknowns = response->unknown_count;
  response->at_home = arena_alloc(arena, errors, sizeof(double));
  response->room = arena_alloc(arena, (SPARE_VECTORS + unknowns) * errors + triangle_start(unknowns), sizeof(double));
  for (size_t i = 0; i < unknowns; i++)
    response->unknowns[i].effects = arena_alloc(arena, KNOT_LIMIT * errors, sizeof(double));
}

// The knot at which the straight piece starts that holds at a position, or just above it.
static size_t piece_at(const Unknown *unknown, double position) {
  size_t knot = 0;
  while (knot + 2 < unknown->knot_count && unknown->knots[knot + 1] <= position) knot++;
  return knot;
}

static void add_curve(const Response *response, size_t index, double position, double factor, double *errors) {
  const Unknown *unknown = &response->unknowns[index];
  if (position == unknown->home) return;
  size_t knot = piece_at(unknown, position);
  const double *left = response_effects(response, index, knot), *right = left + response->error_count;
  double share = (position - unknown->knots[knot]) / (unknown->knots[knot + 1] - unknown->knots[knot]);
  for (size_t i = 0; i < response->error_count; i++) errors[i] += factor * (left[i] + share * (right[i] - left[i]));
}

void response_anchor(Response *response, const double *positions, const double *errors) {
  memcpy(response->at_home, errors, response->error_count * sizeof *errors);
  for (size_t i = 0; i < response->unknown_count; i++) add_curve(response, i, positions[i], -1, response->at_home);
}

static void predict(const Response *response, const double *positions, double *errors) {
  memcpy(errors, response->at_home, response->error_count * sizeof *errors);
  for (size_t i = 0; i < response->unknown_count; i++) add_curve(response, i, positions[i], 1, errors);
}

static bool is_seen(const Response *response, size_t error) {
  return !response->is_hidden || !response->is_hidden[error];
}

static double variance_of(const Response *response, const Estimate *estimate, size_t error) {
  return estimate->variances[response->groups[error]] + response->noise[error] + LEAST_ERROR * LEAST_ERROR;
}

static Regression regression_start(const Response *response, const Estimate *estimate) {
  size_t errors = response->error_count;
  Regression regression = {.response = response,
                           .errors = response->room,
                           .roots = response->room + errors,
                           .weighted = response->room + 2 * errors,
                           .column = response->room + 3 * errors,
                           .slopes = response->room + SPARE_VECTORS * errors,
                           .normal = response->room + (SPARE_VECTORS + response->unknown_count) * errors};
  for (size_t i = 0; i < response->unknown_count; i++)
    if (response_is_moved(response, estimate, i)) regression.moved[regression.count++] = i;
  predict(response, estimate->positions, regression.errors);
  return regression;
}

static double weight_of(double error, double variance) { return (FREEDOM + 1) / (FREEDOM * variance + error * error); }

// One step of expectation and maximisation. Each unknown that has moved has used up one error.
static void renew_variances(const Regression *regression, Estimate *estimate) {
  const Response *response = regression->response;
  double squares[ERROR_GROUP_LIMIT] = {0}, counts[ERROR_GROUP_LIMIT] = {0}, seen = 0;
  for (size_t i = 0; i < response->error_count; i++) {
    if (!is_seen(response, i)) continue;
    uint32_t group = response->groups[i];
    double error = regression->errors[i], variance = variance_of(response, estimate, i);
    double share = response->shares[i] * estimate->variances[group] / variance;
    squares[group] += share * weight_of(error, variance) * error * error;
    counts[group] += share;
    seen += response->shares[i];
  }
  double unused = fmax(0, 1 - (double)regression->count / fmax(seen, 1));
  for (size_t i = 0; i < response->group_count; i++)
    estimate->variances[i] = (squares[i] * estimate->variances[i] + EXPECTED_ERROR * EXPECTED_ERROR) /
                             (unused * counts[i] + 1 + sqrt(estimate->variances[i]) / LARGE_ERROR);
}

static void weigh(const Regression *regression, const Estimate *estimate) {
  const Response *response = regression->response;
  for (size_t i = 0; i < response->error_count; i++) {
    double error = regression->errors[i];
    double weight = response->shares[i] * weight_of(error, variance_of(response, estimate, i));
    regression->roots[i] = is_seen(response, i) ? sqrt(weight) : 0;
    regression->weighted[i] = regression->roots[i] * error;
  }
}

// The weighted slopes of the chord between two knots.
static void fill_chord(const Regression *regression, size_t index, size_t from, size_t to, double *slopes) {
  const Response *response = regression->response;
  const double *knots = response->unknowns[index].knots;
  const double *first = response_effects(response, index, from), *second = response_effects(response, index, to);
  double scale = from == to ? 0 : 1 / (knots[to] - knots[from]);
  for (size_t i = 0; i < response->error_count; i++) slopes[i] = regression->roots[i] * (second[i] - first[i]) * scale;
}

// The knots round a position. On a knot, these are its two neighbours.
static void find_chord(const Unknown *unknown, double position, size_t *from, size_t *to) {
  size_t knot = piece_at(unknown, position);
  *from = knot && unknown->knots[knot] == position ? knot - 1 : knot;
  *to = knot + 1 < unknown->knot_count ? knot + 1 : knot;
}

double response_slope(const Response *response, size_t unknown, double position, size_t error) {
  const double *knots = response->unknowns[unknown].knots;
  size_t from, to;
  find_chord(&response->unknowns[unknown], position, &from, &to);
  return (response_effects(response, unknown, to)[error] - response_effects(response, unknown, from)[error]) /
         (knots[to] - knots[from]);
}

static double *slopes_of(const Regression *regression, size_t place) {
  return regression->slopes + place * regression->response->error_count;
}

static void multiply_slopes(const Regression *regression, const Estimate *estimate, double *products) {
  const Response *response = regression->response;
  for (size_t i = 0; i < regression->count; i++) {
    size_t index = regression->moved[i], from, to;
    find_chord(&response->unknowns[index], estimate->positions[index], &from, &to);
    fill_chord(regression, index, from, to, slopes_of(regression, i));
    for (size_t j = 0; j <= i; j++)
      products[triangle_start(i) + j] =
          portable_dot(slopes_of(regression, i), slopes_of(regression, j), response->error_count);
  }
}

static double firmness(const Unknown *unknown) { return 1 / (unknown->spread * unknown->spread); }

void response_add_spread(const Unknown *unknown, double *diagonal) {
  *diagonal = *diagonal * (1 + 1e-10) + firmness(unknown);
}

static void linearise(const Regression *regression, const Estimate *estimate) {
  weigh(regression, estimate);
  multiply_slopes(regression, estimate, regression->normal);
  for (size_t i = 0; i < regression->count; i++)
    response_add_spread(&regression->response->unknowns[regression->moved[i]],
                        &regression->normal[triangle_start(i) + i]);
  triangle_factor(regression->normal, regression->count);
}

// A sum of logarithms, which takes few of them.
typedef struct {
  double sum;
  double product;
} Logarithms;

static void logarithms_add(Logarithms *logarithms, double factor, double share) {
  if (share != 1) {
    logarithms->sum += share * portable_log(factor);
    return;
  }
  logarithms->product *= factor;
  if (logarithms->product > 1e-200 && logarithms->product < 1e200) return;
  *logarithms = (Logarithms){logarithms->sum + portable_log(logarithms->product), 1};
}

static double logarithms_total(Logarithms logarithms) { return logarithms.sum + portable_log(logarithms.product); }

// The part of the cost that changes smoothly with the positions and the variances.
static double misfit(const Regression *regression, const Estimate *estimate) {
  const Response *response = regression->response;
  Logarithms tails = {0, 1}, variances = {0, 1};
  double squares = 0;
  for (size_t i = 0; i < response->error_count; i++) {
    if (!is_seen(response, i)) continue;
    double error = regression->errors[i], variance = variance_of(response, estimate, i);
    logarithms_add(&tails, 1 + error * error / (FREEDOM * variance), response->shares[i]);
    logarithms_add(&variances, variance, response->shares[i]);
  }
  for (size_t i = 0; i < response->group_count; i++) {
    logarithms_add(&variances, estimate->variances[i], 1);
    squares +=
        EXPECTED_ERROR * EXPECTED_ERROR / estimate->variances[i] + 2 * sqrt(estimate->variances[i]) / LARGE_ERROR;
  }
  for (size_t i = 0; i < response->unknown_count; i++) {
    double distance = estimate->positions[i] - response->unknowns[i].home;
    squares += distance * distance * firmness(&response->unknowns[i]);
  }
  return ((FREEDOM + 1) * logarithms_total(tails) + logarithms_total(variances) + squares) / 2;
}

static double nearest_power_of_two(double position) { return portable_log(ldexp(1, (int)round(position / M_LN2))); }

static void find_cost(const Regression *regression, Estimate *estimate) {
  linearise(regression, estimate);
  estimate->cost = misfit(regression, estimate);
  for (size_t i = 0; i < regression->count; i++) {
    const Unknown *unknown = &regression->response->unknowns[regression->moved[i]];
    double position = estimate->positions[regression->moved[i]];
    double tuning = TUNING_WEIGHT * portable_log(regression->normal[triangle_start(i) + i] * unknown->spread);
    if (unknown->is_binary)
      tuning = position == nearest_power_of_two(position) ? fmax(0, tuning - BINARY_ODDS) : tuning + unknown->odd_cost;
    estimate->cost += fmax(LEAST_ENTRY_COST, unknown->entry_cost + tuning);
  }
}

double response_prior_cost(const Response *response, const double *positions) {
  double cost = 0;
  for (size_t i = 0; i < response->unknown_count; i++) {
    const Unknown *unknown = &response->unknowns[i];
    double distance = positions[i] - unknown->home;
    if (distance != 0)
      cost += fmax(LEAST_ENTRY_COST, unknown->entry_cost) + distance * distance * firmness(unknown) / 2;
  }
  return cost;
}

void response_assess(const Response *response, const double *errors, Estimate *estimate) {
  Regression regression = regression_start(response, estimate);
  if (errors) memcpy(regression.errors, errors, response->error_count * sizeof *errors);
  for (size_t i = 0; i < response->group_count; i++) estimate->variances[i] = 1;
  for (int step = 0; step < ASSESSING_STEPS; step++) renew_variances(&regression, estimate);
  find_cost(&regression, estimate);
}

static double confine(const Unknown *unknown, double position) {
  double low = fmax(unknown->low, unknown->knots[0] - REACH);
  double high = fmin(unknown->high, unknown->knots[unknown->knot_count - 1] + REACH);
  return fmax(low, fmin(high, position));
}

static void solve_step(const Regression *regression, const Estimate *estimate, double *step) {
  const Response *response = regression->response;
  for (size_t i = 0; i < regression->count; i++) {
    const Unknown *unknown = &response->unknowns[regression->moved[i]];
    step[i] = (unknown->home - estimate->positions[regression->moved[i]]) * firmness(unknown) -
              portable_dot(slopes_of(regression, i), regression->weighted, response->error_count);
  }
  triangle_solve(regression->normal, regression->count, step);
  triangle_solve_transposed(regression->normal, regression->count, step);
}

// Takes as much of the step as helps, and gives the misfit there.
static double take_step(const Regression *regression, double *step, Estimate *estimate) {
  const Response *response = regression->response;
  double before = misfit(regression, estimate);
  Estimate moved = *estimate;
  for (int halvings = 0; halvings < HALVING_LIMIT; halvings++) {
    for (size_t i = 0; i < regression->count; i++) {
      size_t index = regression->moved[i];
      moved.positions[index] = confine(&response->unknowns[index], estimate->positions[index] + step[i]);
      step[i] /= 2;
    }
    predict(response, moved.positions, regression->errors);
    double after = misfit(regression, &moved);
    if (after >= before) continue;
    *estimate = moved;
    return after;
  }
  predict(response, estimate->positions, regression->errors);
  return before;
}

// Takes out of the regression those unknowns that the step presses against a bound, and says whether there were any.
static bool hold_at_bounds(Regression *regression, const Estimate *estimate, const double *step) {
  size_t kept = 0, count = regression->count;
  for (size_t i = 0; i < count; i++) {
    size_t index = regression->moved[i];
    double position = estimate->positions[index];
    if (confine(&regression->response->unknowns[index], position + step[i]) != position)
      regression->moved[kept++] = index;
  }
  regression->count = kept;
  return kept < count;
}

static void descend(const Regression *regression, Estimate *estimate) {
  double step[UNKNOWN_LIMIT], last = INFINITY;
  for (int steps = 0; steps < STEP_LIMIT; steps++) {
    Regression unbound = *regression;
    do {
      linearise(&unbound, estimate);
      solve_step(&unbound, estimate, step);
    } while (hold_at_bounds(&unbound, estimate, step));
    double now = take_step(&unbound, step, estimate);
    renew_variances(regression, estimate);
    if (fabs(last - now) < SETTLED_COST) break;
    last = now;
  }
}

static void try_power_of_two(const Regression *regression, size_t index, Estimate *estimate) {
  const Response *response = regression->response;
  Estimate trial = *estimate;
  trial.positions[index] = nearest_power_of_two(estimate->positions[index]);
  if (confine(&response->unknowns[index], trial.positions[index]) != trial.positions[index]) return;
  predict(response, estimate->positions, regression->errors);
  double before = misfit(regression, estimate);
  predict(response, trial.positions, regression->errors);
  if (misfit(regression, &trial) < before + BINARY_ODDS + response->unknowns[index].odd_cost) *estimate = trial;
}

// Rounds the whole unknowns whose value is below `limit`, and takes them out of the regression.
static bool round_below(Regression *regression, double limit, Estimate *estimate) {
  size_t kept = 0, count = regression->count;
  for (size_t i = 0; i < count; i++) {
    size_t index = regression->moved[i];
    const Unknown *unknown = &regression->response->unknowns[index];
    if (unknown->is_binary) try_power_of_two(regression, index, estimate);
    double value = portable_exp(estimate->positions[index]) - unknown->shift;
    if (unknown->is_whole && value < limit)
      estimate->positions[index] = portable_log(round(value) + unknown->shift);
    else
      regression->moved[kept++] = index;
  }
  regression->count = kept;
  predict(regression->response, estimate->positions, regression->errors);
  return kept < count;
}

void response_refine(const Response *response, Estimate *estimate) {
  Regression regression = regression_start(response, estimate);
  descend(&regression, estimate);
  if (round_below(&regression, COARSE_VALUE, estimate)) descend(&regression, estimate);
  round_below(&regression, INFINITY, estimate);
  regression = regression_start(response, estimate);
  for (int step = 0; step < 3; step++) renew_variances(&regression, estimate);
  find_cost(&regression, estimate);
}

// The best position on the chord from home to a knot, which goes on beyond an outer knot.
static Entrant enter_towards(const Regression *regression, size_t index, size_t home, size_t knot) {
  const Response *response = regression->response;
  const Unknown *unknown = &response->unknowns[index];
  size_t errors = response->error_count;
  double overlap[UNKNOWN_LIMIT];
  fill_chord(regression, index, home, knot, regression->column);
  for (size_t i = 0; i < regression->count; i++)
    overlap[i] = portable_dot(slopes_of(regression, i), regression->column, errors);
  triangle_solve(regression->normal, regression->count, overlap);
  double curvature = portable_dot(regression->column, regression->column, errors) -
                     portable_dot(overlap, overlap, regression->count) + firmness(unknown);
  double pull = -portable_dot(regression->column, regression->weighted, errors);
  double length = unknown->knots[knot] - unknown->home, share = fmax(0, pull / curvature / length);
  if (knot && knot + 1 < unknown->knot_count) share = fmin(share, 1);
  double position = confine(unknown, unknown->home + share * length), distance = position - unknown->home;
  return (Entrant){index, position, distance * (pull - curvature * distance / 2)};
}

static int compare_entrants(const void *first, const void *second) {
  const Entrant *a = first, *b = second;
  if (a->gain != b->gain) return a->gain > b->gain ? -1 : 1;
  return a->unknown < b->unknown ? -1 : 1;
}

size_t response_entrants(const Response *response, const Estimate *estimate, Entrant *entrants) {
  Regression regression = regression_start(response, estimate);
  size_t count = 0;
  linearise(&regression, estimate);
  for (size_t i = 0; i < response->unknown_count; i++) {
    const Unknown *unknown = &response->unknowns[i];
    if (response_is_moved(response, estimate, i)) continue;
    size_t home = 0;
    while (unknown->knots[home] != unknown->home) home++;
    Entrant best = {0};
    for (size_t knot = 0; knot < unknown->knot_count; knot++) {
      Entrant entrant = knot == home ? best : enter_towards(&regression, i, home, knot);
      if (entrant.gain > best.gain) best = entrant;
    }
    if (best.gain > 0) entrants[count++] = best;
  }
  qsort(entrants, count, sizeof *entrants, compare_entrants);
  return count;
}

static double chord_square(const Regression *regression, size_t index, size_t from, size_t to) {
  fill_chord(regression, index, from, to, regression->column);
  return portable_dot(regression->column, regression->column, regression->response->error_count);
}

void response_information(const Response *response, const Estimate *estimate, double *information, double *flattest) {
  Regression regression = regression_start(response, estimate);
  regression.count = response->unknown_count;
  weigh(&regression, estimate);
  for (size_t i = 0; i < regression.count; i++) {
    size_t from, to;
    regression.moved[i] = i;
    find_chord(&response->unknowns[i], estimate->positions[i], &from, &to);
    flattest[i] = chord_square(&regression, i, from, to);
    if (to - from == 2)
      flattest[i] = fmin(chord_square(&regression, i, from, from + 1), chord_square(&regression, i, from + 1, to));
  }
  multiply_slopes(&regression, estimate, information);
}
