// Each round regresses on the response, simulates the machine that comes out, and makes that the centre, better or
// not: what is measured there corrects the response. When that leads nowhere, the centre goes back to the best machine,
// and the curves that have grown stale are measured again. When that does not help either, the fit ends,
// or, if the table is short, is polished.
#include "driver/farm/fit/fit.h"

#include "driver/farm/fit/survey.h"
#include <math.h>

static const double SAME_POSITION = 0.003;
static const double WORTHWHILE_COST = 0.5; // a round that gains less is in vain
static const double RESPONSE_ERROR = 0.05; // by which the response may miss, as a share of the error that it mends
static const double NOTABLE_ERROR = 0.015;
static const double SLACK_SHARE = 0.15, SLACK_LIMIT = 0.02; // the share is of the largest error
static const double BARRED_COST = 1e9;
static const double EXACT_ERROR = 0.0002; // a largest error that leaves nothing to polish
static const double POLISH_DISCOUNT = 4;
enum { ROUND_LIMIT = 40, VAIN_ROUND_LIMIT = 3, REFRESH_LIMIT = 3, POLISH_LIMIT = 3 };

typedef struct {
  Survey survey;
  Site best;
  Site proposal;
  double *doubts;  // for each measurement, the variance of the response's prediction
  size_t barred;   // an unknown that proposals leave at home, or UNKNOWN_LIMIT
  double slack;    // a further deviation that the next proposal allows each error
  double discount; // by which the next proposal lowers each cost of entry
  int round;
  double (*visited)[UNKNOWN_LIMIT]; // the positions of home, and of each round so far
} Fitter;

double fit_relative_error(const Measurement *measurement, double error) {
  double difference = measured_simulated(measurement, error) - measurement->value;
  return difference / fmax(measurement->value, measurement->offset);
}

static double mean_error(const Measured *measured, const double *errors) {
  double sum = 0;
  for (size_t i = 0; i < measured->items.count; i++)
    sum += fabs(fit_relative_error(&measured->items.items[i], errors[i]));
  return sum / (double)measured->items.count;
}

static void announce(const Fitter *fitter, const char *what) {
  Runner *runner = fitter->survey.runner;
  error_format(&runner->stage, "mean error %.2f%%, round %d, %s",
               100 * mean_error(runner->measured, fitter->best.errors), fitter->round, what);
}

static void choose_site(const Survey *survey, const Response *response, const double *start, Site *site) {
  Estimate estimate = selection_choose(response, start);
  for (size_t i = 0; i < response->unknown_count; i++)
    site->positions[i] = varied_snap(survey->varied, i, estimate.positions[i]);
}

static bool is_same_site(const Response *response, const double *a, const double *b) {
  for (size_t i = 0; i < response->unknown_count; i++)
    if (fabs(a[i] - b[i]) > SAME_POSITION) return false;
  return true;
}

// Whether the proposal is a machine that has not been tried.
static bool propose(Fitter *fitter) {
  const Survey *survey = &fitter->survey;
  Response response = survey->response;
  for (size_t i = 0; i < response.error_count; i++) {
    double doubt = RESPONSE_ERROR * survey->centre.errors[i];
    fitter->doubts[i] = survey->noise[i] + doubt * doubt + fitter->slack * fitter->slack;
  }
  Unknown unknowns[UNKNOWN_LIMIT];
  memcpy(unknowns, response.unknowns, response.unknown_count * sizeof *unknowns);
  for (size_t i = 0; i < response.unknown_count; i++) unknowns[i].entry_cost -= fitter->discount;
  if (fitter->barred < response.unknown_count) unknowns[fitter->barred].entry_cost = BARRED_COST;
  fitter->slack = fitter->discount = 0;
  response.unknowns = unknowns;
  response.noise = fitter->doubts;
  choose_site(survey, &response, survey->centre.positions, &fitter->proposal);
  for (int round = 0; round <= fitter->round; round++)
    if (is_same_site(&response, fitter->proposal.positions, fitter->visited[round])) return false;
  return true;
}

static void keep_centre(Fitter *fitter) {
  const Survey *survey = &fitter->survey;
  memcpy(fitter->best.positions, survey->centre.positions, sizeof fitter->best.positions);
  memcpy(fitter->best.errors, survey->centre.errors, survey->response.error_count * sizeof(double));
}

static bool descend(Fitter *fitter, bool *has_gained, Error *error) {
  Survey *survey = &fitter->survey;
  *has_gained = false;
  for (int vain = 0; vain < VAIN_ROUND_LIMIT && fitter->round < ROUND_LIMIT && propose(fitter);) {
    memcpy(fitter->visited[++fitter->round], fitter->proposal.positions, sizeof *fitter->visited);
    announce(fitter, "trying a machine");
    if (!survey_visit(survey, &fitter->proposal, NULL, error)) return false;
    announce(fitter, "testing its parameters");
    if (!survey_move(survey, &fitter->proposal, true, error)) return false;
    double gain = survey_assess(survey, &fitter->best).cost - survey_assess(survey, &survey->centre).cost;
    if (gain > 0) keep_centre(fitter);
    vain = gain > WORTHWHILE_COST ? 0 : vain + 1;
    *has_gained |= !vain;
  }
  return survey_move(survey, &fitter->best, false, error);
}

static bool search(Fitter *fitter, Error *error) {
  bool has_measured = true, has_gained;
  for (int refreshes = 0; has_measured; refreshes++) {
    if (!descend(fitter, &has_gained, error)) return false;
    if (refreshes == REFRESH_LIMIT || (refreshes && !has_gained)) break;
    announce(fitter, "testing the changed rows again");
    if (!survey_refresh(&fitter->survey, &has_measured, error)) return false;
  }
  return true;
}

// Rows that match closely can hold the unknowns in place, and make an outlier of the one row that is right. So once,
// the others give way.
static bool try_slack(Fitter *fitter, Error *error) {
  const Survey *survey = &fitter->survey;
  double largest = 0;
  bool has_gained = false;
  for (size_t i = 0; i < survey->response.error_count; i++)
    largest = fmax(largest, fabs(fitter->best.errors[i]) - 2 * sqrt(survey->noise[i]));
  if (largest < NOTABLE_ERROR) return true;
  fitter->slack = fmin(SLACK_SHARE * largest, SLACK_LIMIT);
  if (!descend(fitter, &has_gained, error)) return false;
  fitter->slack = 0;
  return !has_gained || search(fitter, error);
}

// Of two unknowns with the same effects, the one may have won only because its curve was the more exact. So if a
// machine without it is more plausible, that is simulated too.
static bool try_rivals(Fitter *fitter, Error *error) {
  const Survey *survey = &fitter->survey;
  const Response *response = &survey->response;
  Estimate estimate = survey_assess(survey, &fitter->best);
  Certainty certainties[UNKNOWN_LIMIT];
  bool has_rival[UNKNOWN_LIMIT] = {0}, has_gained;
  selection_judge(survey->arena, response, &estimate, certainties);
  for (size_t i = 0; i < response->unknown_count; i++)
    if (certainties[i].kind == CERTAINTY_CONFOUNDED) has_rival[i] = has_rival[certainties[i].rival] = true;
  for (fitter->barred = 0; fitter->barred < response->unknown_count; fitter->barred++) {
    if (!has_rival[fitter->barred] || !response_is_moved(response, &estimate, fitter->barred) || !propose(fitter))
      continue;
    double gain = response_prior_cost(response, fitter->best.positions) -
                  response_prior_cost(response, fitter->proposal.positions);
    if (gain > WORTHWHILE_COST && !descend(fitter, &has_gained, error)) return false;
  }
  return true;
}

// A few rows tell machines apart only by differences that are finer than the curves. So those are sharpened. Moves that
// help only together get their chance too: a proposal in which entries are cheap is simulated, and then pruned.
static bool polish(Fitter *fitter, Error *error) {
  Survey *survey = &fitter->survey;
  bool has_gained = measured_is_short(survey->runner->measured), has_gained_cheaply;
  for (int pass = 0; pass < POLISH_LIMIT && has_gained && fitter->round < ROUND_LIMIT; pass++) {
    double largest = 0;
    for (size_t i = 0; i < survey->response.error_count; i++) largest = fmax(largest, fabs(fitter->best.errors[i]));
    if (largest < EXACT_ERROR) break;
    announce(fitter, "polishing");
    if (!survey_sharpen(survey, error) || !descend(fitter, &has_gained, error)) return false;
    fitter->discount = POLISH_DISCOUNT;
    if (!descend(fitter, &has_gained_cheaply, error)) return false;
    has_gained |= has_gained_cheaply;
  }
  return true;
}

// Each fold regresses afresh from home, on the final response without its rows, and then simulates those.
static bool cross_validate(Fitter *fitter, double *errors, Error *error) {
  Survey *survey = &fitter->survey;
  const Measured *measured = survey->runner->measured;
  Response response = survey->response;
  bool *is_hidden = arena_alloc(survey->arena, response.error_count, sizeof(bool));
  bool *rows = arena_alloc(survey->arena, measured->row_count, sizeof(bool));
  Site site = {.errors = errors};
  response.is_hidden = is_hidden;
  for (size_t fold = 0; fold < FOLD_COUNT; fold++) {
    for (size_t row = 0; row < measured->row_count; row++) rows[row] = row % FOLD_COUNT == fold;
    for (size_t i = 0; i < response.error_count; i++) is_hidden[i] = rows[measured->items.items[i].row];
    error_format(&survey->runner->stage, "cross-validating, fold %zu of %d", fold + 1, FOLD_COUNT);
    choose_site(survey, &response, NULL, &site);
    if (!survey_visit(survey, &site, rows, error)) return false;
  }
  return true;
}

// Home is a bound if the range leaves the base out. That is no reason to move what has no effect.
static void conclude(const Fitter *fitter, Fit *fit) {
  const Survey *survey = &fitter->survey;
  Estimate estimate = survey_assess(survey, &fitter->best);
  selection_judge(survey->arena, &survey->response, &estimate, fit->certainties);
  fit->machine = survey_machine(survey, fitter->best.positions);
  for (size_t i = 0; i < fit->varied->count; i++)
    if (fit->certainties[i].kind == CERTAINTY_NO_EFFECT && !response_is_moved(&survey->response, &estimate, i))
      machine_assign(&fit->machine, fit->varied->items[i].param, value_of_real(fit->varied->items[i].base));
}

bool fit_run(Arena *arena, Runner *runner, const VariedSet *varied, Fit *fit, Error *error) {
  const Measured *measured = runner->measured;
  size_t count = measured->items.count;
  *fit = (Fit){.measured = measured, .varied = varied, .errors_after = arena_alloc(arena, count, sizeof(double))};
  Fitter fitter = {.survey = {.arena = arena, .runner = runner, .varied = varied},
                   .best = {.errors = fit->errors_after},
                   .proposal = {.errors = arena_alloc(arena, count, sizeof(double))},
                   .barred = UNKNOWN_LIMIT,
                   .doubts = arena_alloc(arena, count, sizeof(double)),
                   .visited = arena_alloc(arena, ROUND_LIMIT + 1, sizeof *fitter.visited)};
  error_format(&runner->stage, "testing %zu parameters", varied->count);
  if (!survey_start(&fitter.survey, error)) return false;
  keep_centre(&fitter);
  memcpy(fitter.visited[0], fitter.best.positions, sizeof *fitter.visited);
  if (!search(&fitter, error) || !try_slack(&fitter, error) || !try_rivals(&fitter, error) || !polish(&fitter, error))
    return false;
  fit->errors_before = fitter.survey.base_errors;
  conclude(&fitter, fit);
  if (measured->row_count < CROSS_VALIDATED_ROWS) return true;
  fit->errors_unseen = arena_alloc(arena, count, sizeof(double));
  return cross_validate(&fitter, fit->errors_unseen, error);
}
