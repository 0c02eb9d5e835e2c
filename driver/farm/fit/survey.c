// A curve is measured one row at a time, in two batches. Scouts go first, to its outer knots: only to the slow end, if
// it is known which that is, since what does not slow a row down will not speed it up either. Where a scout finds
// little, the other knots are interpolated. Steps are wide, because the simulator's results move in small jumps.
#include "driver/farm/fit/survey.h"

#include "analysis/model/portable.h"
#include "sim/base/bits.h"
#include <math.h>

static const double NEAR_STEP = 0.35, FAR_STEP = 1; // from home to the first knots
static const double FARTHEST_STEP = 2.5;            // into a named range
static const double LEAST_STEP = 0.12;              // from a later centre to its knots
static const double SMALL_MOVE = 0.05;              // that leaves an unknown's curve as it is
static const double WEAK_EFFECT = 0.02;             // at a scout, below which no other knot is simulated
static const double SHARP_EFFECT = 0.004;           // the same in a sharp survey
static const double SHARP_STEP = 0.02;              // from its centre to the nearest knots
static const double NO_EFFECT = 0.001;
static const double LEAST_GAP = 0.025; // between a knot that is added and the others
static const double FAR_ERROR = 0.025;
static const double STALE_DRIFT = 0.05;
static const double FAILURE = 3; // the error of a figure that a trial machine does not give
static const double JITTERS[] = {-0.002, -0.001, 0.001, 0.002}; // of the memory's clocks, to see the noise
enum {
  RANGE_KNOTS = 7, // that span a named range
  REMEDY_LIMIT = 4
};

// The part of a curve that belongs to one row.
typedef struct {
  size_t unknown;
  size_t row;
} Piece;

typedef struct {
  Piece piece;
  size_t knot;
} Probe;

typedef VECTOR(Piece) Pieces;

typedef struct {
  Arena arena;
  Batch batch;
  VECTOR(Probe) probes; // for each trial
} Probing;

static const Measured *table_of(const Survey *survey) { return survey->runner->measured; }
static size_t first_error(const Survey *survey, size_t row) { return table_of(survey)->row_starts[row]; }
static size_t error_count(const Survey *survey, size_t row) {
  return first_error(survey, row + 1) - first_error(survey, row);
}
static double or_failure(double error) { return isnan(error) ? FAILURE : error; }

Machine survey_machine(const Survey *survey, const double *positions) {
  Machine machine = table_of(survey)->space.inputs.archs.items->machine;
  for (size_t i = 0; i < survey->varied->count; i++)
    machine_assign(&machine, survey->varied->items[i].param,
                   value_of_real(varied_value(survey->varied, i, positions[i])));
  return machine;
}

// Errors that are missing stay NaN.
static bool run_rows(Survey *survey, Machine machine, const bool *rows, double *errors, Error *error) {
  Arena scratch = arena_scratch(survey->arena);
  Batch batch = {.machine = machine};
  for (size_t row = 0; row < table_of(survey)->row_count; row++)
    if (!rows || rows[row]) *VECTOR_ADD(&scratch, batch.trials, 1) = (Trial){.row = row, .param = TRIAL_UNCHANGED};
  bool ran = trials_run(survey->runner, &scratch, &batch, error);
  for (size_t i = 0; ran && i < batch.trials.count; i++) {
    size_t row = batch.trials.items[i].row;
    survey->uses[row] |= trials_uses(survey->runner, &batch, i);
    memcpy(errors + first_error(survey, row), trials_errors(survey->runner, &batch, i),
           error_count(survey, row) * sizeof *errors);
  }
  arena_free(&scratch);
  return ran;
}

bool survey_visit(Survey *survey, Site *site, const bool *rows, Error *error) {
  if (!run_rows(survey, survey_machine(survey, site->positions), rows, site->errors, error)) return false;
  for (size_t i = 0; i < survey->response.error_count; i++) site->errors[i] = or_failure(site->errors[i]);
  return true;
}

Estimate survey_assess(const Survey *survey, const Site *site) {
  Estimate estimate = {0};
  memcpy(estimate.positions, site->positions, sizeof estimate.positions);
  response_assess(&survey->response, site->errors, &estimate);
  return estimate;
}

static void add_knot(Survey *survey, size_t index, double position) {
  Unknown *unknown = &survey->response.unknowns[index];
  size_t place = 0;
  position = varied_snap(survey->varied, index, position);
  while (place < unknown->knot_count && unknown->knots[place] < position) place++;
  if (place < unknown->knot_count && unknown->knots[place] == position) return;
  memmove(unknown->knots + place + 1, unknown->knots + place, (unknown->knot_count++ - place) * sizeof(double));
  unknown->knots[place] = position;
}

// A small integer needs a wider step to change at all.
static void add_knot_away(Survey *survey, size_t index, double step) {
  const Unknown *unknown = &survey->response.unknowns[index];
  double centre = survey->centre.positions[index];
  while (varied_snap(survey->varied, index, centre + step) == centre && centre + step > unknown->low &&
         centre + step < unknown->high)
    step *= 1.5;
  add_knot(survey, index, centre + step);
}

static void place_knots(Survey *survey, size_t index, double step, double far_step) {
  Unknown *unknown = &survey->response.unknowns[index];
  unknown->knot_count = 0;
  add_knot(survey, index, unknown->home);
  add_knot(survey, index, survey->centre.positions[index]);
  add_knot_away(survey, index, -step);
  add_knot_away(survey, index, step);
  add_knot(survey, index, survey->centre.positions[index] + survey->varied->items[index].slower * far_step);
}

// The effect of a size or a count may be one step, anywhere in its range.
static void place_first_knots(Survey *survey, size_t index) {
  const Varied *varied = &survey->varied->items[index];
  const Unknown *unknown = &survey->response.unknowns[index];
  place_knots(survey, index, NEAR_STEP, FAR_STEP);
  if (varied->is_named) add_knot(survey, index, unknown->home + varied->slower * FARTHEST_STEP);
  for (int i = 0; !varied->slower && i < RANGE_KNOTS; i++) {
    double position = unknown->low + (unknown->high - unknown->low) * i / (RANGE_KNOTS - 1);
    if (fabs(position - unknown->home) > NEAR_STEP + LEAST_STEP) add_knot(survey, index, position);
  }
}

static double *effects_of(const Survey *survey, Piece piece, size_t knot) {
  return response_effects(&survey->response, piece.unknown, knot) + first_error(survey, piece.row);
}

static size_t knot_at(const Unknown *unknown, double position) {
  size_t knot = 0;
  while (knot < unknown->knot_count && unknown->knots[knot] != position) knot++;
  return knot;
}

static double distance_to(const Survey *survey, size_t index, size_t knot) {
  return survey->response.unknowns[index].knots[knot] - survey->centre.positions[index];
}

// The outer knot that speaks for this one.
static size_t scout_of(const Survey *survey, size_t index, size_t knot) {
  size_t last = survey->response.unknowns[index].knot_count - 1;
  int slower = survey->varied->items[index].slower;
  if (slower && slower * distance_to(survey, index, slower > 0 ? last : 0) > LEAST_STEP / 2)
    return slower > 0 ? last : 0;
  return distance_to(survey, index, knot) > 0 ? last : 0;
}

static void add_probe(const Survey *survey, Probing *probing, Piece piece, size_t knot) {
  const Param *param = survey->varied->items[piece.unknown].param;
  double value = varied_value(survey->varied, piece.unknown, survey->response.unknowns[piece.unknown].knots[knot]);
  *VECTOR_ADD(&probing->arena, probing->batch.trials, 1) =
      (Trial){piece.row, (uint64_t)(param - machine_params), value};
  *VECTOR_ADD(&probing->arena, probing->probes, 1) = (Probe){piece, knot};
}

// For now, an effect is the difference to the centre.
static bool run_probes(Survey *survey, Probing *probing, Error *error) {
  if (!trials_run(survey->runner, &probing->arena, &probing->batch, error)) return false;
  for (size_t i = 0; i < probing->probes.count; i++) {
    Probe probe = probing->probes.items[i];
    const double *errors = trials_errors(survey->runner, &probing->batch, i);
    const double *centre = survey->centre.errors + first_error(survey, probe.piece.row);
    for (size_t j = 0; j < error_count(survey, probe.piece.row); j++)
      effects_of(survey, probe.piece, probe.knot)[j] = or_failure(errors[j]) - centre[j];
  }
  probing->probes.count = probing->batch.trials.count = 0;
  return true;
}

// Whether an effect at the knot stands out from the noise by this much.
static bool exceeds(const Survey *survey, Piece piece, size_t knot, double least) {
  const double *noise = survey->noise + first_error(survey, piece.row);
  for (size_t i = 0; i < error_count(survey, piece.row); i++)
    if (fabs(effects_of(survey, piece, knot)[i]) > least + 2 * sqrt(noise[i])) return true;
  return false;
}

// A time adds in proportion to its value, and a rate to its inverse.
static double share_of_scout(const Survey *survey, size_t index, size_t knot, size_t scout) {
  int slower = survey->varied->items[index].slower;
  double near = distance_to(survey, index, knot), far = distance_to(survey, index, scout);
  return slower ? (portable_exp(slower * near) - 1) / (portable_exp(slower * far) - 1) : near / far;
}

static void follow_scouts(const Survey *survey, Probing *probing, Piece piece) {
  const Unknown *unknown = &survey->response.unknowns[piece.unknown];
  double weak_effect = survey->is_sharp ? SHARP_EFFECT : WEAK_EFFECT;
  for (size_t knot = 0; knot < unknown->knot_count; knot++) {
    size_t scout = scout_of(survey, piece.unknown, knot);
    if (knot == scout || distance_to(survey, piece.unknown, knot) == 0) continue;
    double share = share_of_scout(survey, piece.unknown, knot, scout);
    for (size_t i = 0; i < error_count(survey, piece.row); i++)
      effects_of(survey, piece, knot)[i] = share * effects_of(survey, piece, scout)[i];
    if (exceeds(survey, piece, scout, weak_effect) && exceeds(survey, piece, knot, NO_EFFECT))
      add_probe(survey, probing, piece, knot);
  }
}

static bool has_effect(const Survey *survey, Piece piece) {
  for (size_t knot = 0; knot < survey->response.unknowns[piece.unknown].knot_count; knot++)
    if (exceeds(survey, piece, knot, NO_EFFECT)) return true;
  return false;
}

static void clear(const Survey *survey, Piece piece) {
  for (size_t knot = 0; knot < KNOT_LIMIT; knot++)
    memset(effects_of(survey, piece, knot), 0, error_count(survey, piece.row) * sizeof(double));
}

static void measure_from_home(const Survey *survey, Piece piece) {
  const Unknown *unknown = &survey->response.unknowns[piece.unknown];
  for (size_t i = 0; i < error_count(survey, piece.row); i++) {
    double at_home = effects_of(survey, piece, knot_at(unknown, unknown->home))[i];
    for (size_t knot = 0; knot < unknown->knot_count; knot++) effects_of(survey, piece, knot)[i] -= at_home;
  }
  if (!has_effect(survey, piece)) clear(survey, piece);
}

// How far the row's figures at the centre are from those of the base.
static double drift_of(const Survey *survey, size_t row) {
  double sum = 0;
  for (size_t i = first_error(survey, row); i < first_error(survey, row + 1); i++)
    sum += fabs(survey->centre.errors[i] - survey->base_errors[i]);
  return sum / (double)error_count(survey, row);
}

static double *measured_at(const Survey *survey, Piece piece) {
  return &survey->measured_at[piece.unknown * table_of(survey)->row_count + piece.row];
}

static bool measure(Survey *survey, Probing *probing, Pieces pieces, Error *error) {
  probing->batch.machine = survey_machine(survey, survey->centre.positions);
  for (const Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
    clear(survey, *piece);
    *measured_at(survey, *piece) = drift_of(survey, piece->row);
    for (size_t knot = 0; knot < survey->response.unknowns[piece->unknown].knot_count; knot++)
      if (distance_to(survey, piece->unknown, knot) != 0 && scout_of(survey, piece->unknown, knot) == knot)
        add_probe(survey, probing, *piece, knot);
  }
  if (!run_probes(survey, probing, error)) return false;
  for (size_t i = 0; i < pieces.count; i++) follow_scouts(survey, probing, pieces.items[i]);
  if (!run_probes(survey, probing, error)) return false;
  for (size_t i = 0; i < pieces.count; i++) measure_from_home(survey, pieces.items[i]);
  response_anchor(&survey->response, survey->centre.positions, survey->centre.errors);
  return true;
}

static bool may_matter(const Survey *survey, Piece piece) {
  const Varied *varied = &survey->varied->items[piece.unknown];
  return survey->uses[piece.row] >> varied->use & 1 && !measured_sets(table_of(survey), piece.row, varied->param);
}

// Measures the pieces that `is_due` marks, for each unknown and row, and adds their number to `count`.
static bool measure_due(Survey *survey, const bool *is_due, size_t *count, Error *error) {
  Probing probing = {.arena = arena_scratch(survey->arena)};
  Pieces pieces = {0};
  size_t rows = table_of(survey)->row_count;
  (void)VECTOR_ROOM(&probing.arena, pieces, 1);
  for (Piece piece = {0}; piece.row < rows; piece.row++)
    for (piece.unknown = 0; piece.unknown < survey->varied->count; piece.unknown++)
      if ((!is_due || is_due[piece.unknown * rows + piece.row]) && may_matter(survey, piece))
        *VECTOR_ADD(&probing.arena, pieces, 1) = piece;
  bool ran = measure(survey, &probing, pieces, error);
  if (count) *count += pieces.count;
  arena_free(&probing.arena);
  return ran;
}

static void nudge(Machine *machine, const char *name, double factor) {
  const Param *param = machine_find_param(name);
  double value = factor * value_as_real(machine_get(machine, param));
  machine_assign(machine, param, value_of_real(fmax(param->least, fmin(param->most, value))));
}

// Rows that use L2 are chaotic: any slight change gives another order of their requests.
static bool find_noise(Survey *survey, Error *error) {
  size_t rows = table_of(survey)->row_count, count = survey->response.error_count, jitters = LENGTH(JITTERS);
  double *errors = arena_alloc(survey->arena, count, sizeof *errors);
  bool *uses_l2 = arena_alloc(survey->arena, rows, sizeof *uses_l2);
  memcpy(errors, survey->centre.errors, count * sizeof *errors);
  for (size_t row = 0; row < rows; row++) uses_l2[row] = survey->uses[row] >> USE_L2 & 1;
  for (size_t jitter = 0; jitter < jitters; jitter++) {
    Machine machine = survey_machine(survey, survey->centre.positions);
    nudge(&machine, "l2_clock_mhz", 1 + JITTERS[jitter]);
    nudge(&machine, "dram_gbps", 1 - JITTERS[jitter]);
    if (!run_rows(survey, machine, uses_l2, errors, error)) return false;
    for (size_t i = 0; i < count; i++) {
      double change = or_failure(errors[i]) - survey->centre.errors[i];
      survey->noise[i] += change * change / (double)jitters;
    }
  }
  return true;
}

static void allocate(Survey *survey) {
  const Measured *measured = table_of(survey);
  Arena *arena = survey->arena;
  size_t count = measured->items.count;
  uint32_t *groups = arena_alloc(arena, count, sizeof *groups);
  double *shares = arena_alloc(arena, count, sizeof *shares);
  for (size_t i = 0; i < count; i++) {
    groups[i] = measured->items.items[i].metric;
    shares[i] = measured->items.items[i].share;
  }
  survey->noise = arena_alloc(arena, count, sizeof(double));
  survey->centre.errors = arena_alloc(arena, count, sizeof(double));
  survey->uses = arena_alloc(arena, measured->row_count, sizeof(Uses));
  survey->base_errors = arena_alloc(arena, count, sizeof(double));
  survey->measured_at = arena_alloc(arena, measured->row_count * survey->varied->count, sizeof(double));
  survey->response = (Response){.unknowns = survey->varied->unknowns,
                                .unknown_count = survey->varied->count,
                                .error_count = count,
                                .group_count = measured->metrics.count,
                                .groups = groups,
                                .shares = shares,
                                .noise = survey->noise};
  response_allocate(arena, &survey->response);
}

bool survey_start(Survey *survey, Error *error) {
  const Measured *measured = table_of(survey);
  const Machine *base = &measured->space.inputs.archs.items->machine;
  bool is_base_home = true;
  allocate(survey);
  if (!run_rows(survey, *base, NULL, survey->base_errors, error)) return false;
  for (size_t i = 0; i < measured->items.count; i++) {
    if (isnan(survey->base_errors[i])) return trials_explain(survey->runner, base, measured->items.items[i].row, error);
    survey->centre.errors[i] = survey->base_errors[i];
  }
  for (size_t i = 0; i < survey->varied->count; i++) {
    double home = survey->centre.positions[i] = survey->response.unknowns[i].home;
    is_base_home &= varied_value(survey->varied, i, home) == survey->varied->items[i].base;
    place_first_knots(survey, i);
  }
  return (is_base_home || survey_visit(survey, &survey->centre, NULL, error)) && find_noise(survey, error) &&
         measure_due(survey, NULL, NULL, error);
}

// An unknown that has come home keeps its curve, which knows why it should not leave again.
static void renew_curve(Survey *survey, size_t index, double from, bool *is_due) {
  const Unknown *unknown = &survey->response.unknowns[index];
  double to = survey->centre.positions[index];
  if (to == unknown->home || fabs(to - from) < SMALL_MOVE) return;
  bool is_beyond = to < unknown->knots[0] || to > unknown->knots[unknown->knot_count - 1];
  for (Piece piece = {index, 0}; piece.row < table_of(survey)->row_count; piece.row++)
    is_due[piece.row] = is_beyond || has_effect(survey, piece);
  place_knots(survey, index, fmax(LEAST_STEP, fmin(NEAR_STEP, fabs(to - from) / 2)), FAR_STEP / 2);
}

bool survey_move(Survey *survey, const Site *site, bool measures, Error *error) {
  Arena scratch = arena_scratch(survey->arena);
  size_t rows = table_of(survey)->row_count;
  bool *is_due = arena_alloc(&scratch, survey->varied->count * rows, sizeof *is_due);
  memcpy(survey->centre.errors, site->errors, survey->response.error_count * sizeof(double));
  for (size_t i = 0; i < survey->varied->count; i++) {
    double from = survey->centre.positions[i];
    survey->centre.positions[i] = site->positions[i];
    if (measures) renew_curve(survey, i, from, is_due + i * rows);
  }
  bool ran = measure_due(survey, is_due, NULL, error);
  arena_free(&scratch);
  return ran;
}

// Whether a row is further off than its noise explains, so that an unknown at home could have something to mend.
static bool is_off(const Survey *survey, size_t row) {
  for (size_t i = first_error(survey, row); i < first_error(survey, row + 1); i++)
    if (fabs(survey->centre.errors[i]) > WEAK_EFFECT / 2 + sqrt(survey->noise[i])) return true;
  return false;
}

// An unknown is in play if it has moved, or could mend a row that is off.
static bool is_in_play(const Survey *survey, size_t index) {
  const Unknown *unknown = &survey->response.unknowns[index];
  for (Piece piece = {index, 0}; piece.row < table_of(survey)->row_count; piece.row++)
    for (size_t knot = 0; is_off(survey, piece.row) && knot < unknown->knot_count; knot++)
      if (exceeds(survey, piece, knot, WEAK_EFFECT)) return true;
  return survey->centre.positions[index] != unknown->home;
}

// Measures the stale pieces of the rows that are off, or else of the unknowns in play, and adds their number.
static bool measure_stale(Survey *survey, bool by_row, size_t *count, Error *error) {
  Arena scratch = arena_scratch(survey->arena);
  size_t rows = table_of(survey)->row_count;
  bool *is_due = arena_alloc(&scratch, survey->varied->count * rows, sizeof *is_due);
  for (Piece piece = {0}; piece.unknown < survey->varied->count; piece.unknown++) {
    bool is_wanted = !by_row && is_in_play(survey, piece.unknown);
    for (piece.row = 0; piece.row < rows; piece.row++)
      is_due[piece.unknown * rows + piece.row] =
          fabs(drift_of(survey, piece.row) - *measured_at(survey, piece)) > STALE_DRIFT &&
          (by_row ? is_off(survey, piece.row) : is_wanted);
  }
  bool ran = measure_due(survey, is_due, count, error);
  arena_free(&scratch);
  return ran;
}

// Marks the pieces that the new knot makes due, and says whether it is new.
static bool add_remedy(Survey *survey, size_t index, double position, bool *is_due) {
  const Unknown *unknown = &survey->response.unknowns[index];
  size_t rows = table_of(survey)->row_count;
  position = varied_snap(survey->varied, index, position);
  if (unknown->knot_count == KNOT_LIMIT) return false;
  for (size_t knot = 0; knot < unknown->knot_count; knot++)
    if (fabs(unknown->knots[knot] - position) < LEAST_GAP) return false;
  for (Piece piece = {index, 0}; piece.row < rows; piece.row++)
    is_due[index * rows + piece.row] |= has_effect(survey, piece);
  add_knot(survey, index, position);
  return true;
}

// Takes the unknown that would have to go the least far, of those that have moved.
static bool add_moved_remedy(Survey *survey, size_t error, bool *is_due) {
  double steepest = 0;
  size_t chosen = 0;
  for (size_t i = 0; i < survey->varied->count; i++) {
    if (survey->centre.positions[i] == survey->response.unknowns[i].home) continue;
    double slope = response_slope(&survey->response, i, survey->centre.positions[i], error);
    if (fabs(slope) <= fabs(steepest)) continue;
    steepest = slope;
    chosen = i;
  }
  return fabs(survey->centre.errors[error]) < FAR_STEP * fabs(steepest) &&
         add_remedy(survey, chosen, survey->centre.positions[chosen] - survey->centre.errors[error] / steepest, is_due);
}

// Between two knots, a bottleneck may change. The straight line then says that mending one row would spoil another,
// though it would not. So the unknowns that could best mend the rows far off get a knot where they would.
static bool measure_remedies(Survey *survey, size_t *count, Error *error) {
  Arena scratch = arena_scratch(survey->arena);
  Response response = survey->response;
  bool *is_due = arena_alloc(&scratch, response.unknown_count * table_of(survey)->row_count, sizeof *is_due);
  bool *is_near = arena_alloc(&scratch, response.error_count, sizeof *is_near);
  for (size_t i = 0; i < response.error_count; i++)
    is_near[i] = fabs(survey->centre.errors[i]) < FAR_ERROR + 2 * sqrt(survey->noise[i]);
  Estimate estimate = survey_assess(survey, &survey->centre);
  Entrant entrants[UNKNOWN_LIMIT];
  response.is_hidden = is_near;
  size_t entrant_count = min64(response_entrants(&response, &estimate, entrants), REMEDY_LIMIT);
  for (size_t i = 0; i < entrant_count; i++) add_remedy(survey, entrants[i].unknown, entrants[i].position, is_due);
  for (size_t i = 0, added = 0; i < response.error_count && added < REMEDY_LIMIT; i++)
    added += !is_near[i] && add_moved_remedy(survey, i, is_due);
  bool ran = measure_due(survey, is_due, count, error);
  arena_free(&scratch);
  return ran;
}

bool survey_refresh(Survey *survey, bool *has_measured, Error *error) {
  size_t count = 0;
  bool ran = measure_stale(survey, true, &count, error) && measure_stale(survey, false, &count, error) &&
             measure_remedies(survey, &count, error);
  *has_measured = count > 0;
  return ran;
}

bool survey_sharpen(Survey *survey, Error *error) {
  Arena scratch = arena_scratch(survey->arena);
  size_t rows = table_of(survey)->row_count;
  bool *is_due = arena_alloc(&scratch, survey->varied->count * rows, sizeof *is_due);
  for (size_t i = 0; i < survey->varied->count; i++) {
    bool has_moved = survey->centre.positions[i] != survey->response.unknowns[i].home;
    bool is_wanted = survey->varied->items[i].is_named && !survey->is_sharp;
    for (Piece piece = {i, 0}; piece.row < rows; piece.row++)
      is_due[i * rows + piece.row] = has_moved || (is_wanted && has_effect(survey, piece));
    if (!has_moved) continue;
    place_knots(survey, i, SHARP_STEP, FAR_STEP / 2);
    add_knot_away(survey, i, -FAR_STEP / 4);
    add_knot_away(survey, i, FAR_STEP / 4);
  }
  survey->is_sharp = true;
  bool ran = measure_due(survey, is_due, NULL, error);
  arena_free(&scratch);
  return ran;
}
