#include "driver/farm/search/targets.h"

#include "analysis/model/portable.h"
#include "driver/job/space/lattice.h"
#include "driver/job/space/survey.h"
#include "driver/store/rows/schema.h"
#include "sim/base/bits.h"
#include <math.h>
#include <string.h>

static const double PLAIN_EXCESS = 0.5; // of a condition that is only true or false, such as one on words
static const double HAIR = 1e-12;       // by which 'a < b' is broken where the two are equal

static const Metric *metric_of(const Targets *targets, size_t column) {
  size_t place = column - targets->first_metric;
  return column >= targets->first_metric && place < metric_count ? &metrics[place] : NULL;
}

static bool takes_simulation(const Metric *metric) { return metric && (!metric->always || metric->kind == VALUE_WORD); }

static bool reads_simulation(const Targets *targets, const Formula *formula, const Expr *expr) {
  if (expr->op == EXPR_VARIABLE) return takes_simulation(metric_of(targets, formula->inputs.items[expr->variable]));
  for (size_t i = 0; i < LENGTH(expr->arguments) && expr->arguments[i]; i++)
    if (reads_simulation(targets, formula, expr->arguments[i])) return true;
  return false;
}

static void add_target(Targets *targets, Target target) {
  target.is_simulated = reads_simulation(targets, &target.formula, target.formula.expr);
  *VECTOR_ADD(targets->space->job->arena, targets->list, 1) = target;
}

// A fault of kinds shows at any values, and a division by zero only at some.
static bool check_kinds(const Targets *targets, const Formula *formula, Error *error) {
  static const int64_t SCALES[] = {0, 1, -1, 1000};
  Value inputs[formula->inputs.count + 1];
  for (size_t turn = 0; turn < LENGTH(SCALES); turn++) {
    double unused;
    for (size_t i = 0; i < formula->inputs.count; i++)
      inputs[i] = targets->schema.columns[formula->inputs.items[i]].kind == VALUE_WORD
                      ? value_of_word(targets->schema.columns[formula->inputs.items[i]].name)
                      : value_of_real(0.25 + (double)(SCALES[turn] * (int64_t)(i + 1) + (turn == 2 ? 1000 : 0)));
    if (formula_evaluate(formula, inputs, &unused, error)) return true;
  }
  return false;
}

static bool parse(Targets *targets, Mention text, Formula *formula, Error *error) {
  if (!formula_parse(targets->space->job->arena, &targets->schema, text.text, formula, error))
    return error_from(error, text.place);
  for (size_t i = 0; i < formula->inputs.count; i++) {
    size_t column = formula->inputs.items[i];
    if (!column || column + 1 == targets->schema.column_count)
      return error_in(error, text.place, "'%s' only numbers the rows, so a search cannot aim at it",
                      targets->schema.columns[column].name);
  }
  if (!formula->inputs.count) return error_in(error, text.place, "'%.200s' reads no metric or parameter", text.text);
  if (check_kinds(targets, formula, error)) return true;
  if (formula->expr->op == EXPR_VARIABLE)
    return error_in(error, text.place, "'%.200s' is a word, and not a number", text.text);
  return error_in(error, text.place, "'%.200s' has no value: %s", text.text,
                  strchr(text.text, '^') ? "write a power as pow(x, 2)" : error->message);
}

static bool is_condition(const Expr *expr) {
  return expr_is_comparison(expr->op) || expr->op == EXPR_AND || expr->op == EXPR_OR || expr->op == EXPR_NOT;
}

static bool add_goals(Targets *targets, Mentions goals, bool is_max, Error *error) {
  for (const Mention *goal = goals.items; goal && goal < goals.items + goals.count; goal++) {
    Target target = {.text = goal->text, .is_max = is_max};
    if (!parse(targets, *goal, &target.formula, error)) return false;
    if (is_condition(target.formula.expr))
      return error_in(error, goal->place, "'%.200s' is a condition; put it under 'subject_to'", goal->text);
    for (size_t i = 0; i < targets->goal_count; i++)
      if (!strcmp(targets->list.items[i].text, goal->text))
        return error_in(error, goal->place, "'%.200s' is a goal twice", goal->text);
    add_target(targets, target);
    targets->goal_count++;
  }
  return true;
}

static void add_parts(Targets *targets, Target whole, const Expr *part) {
  whole.formula.expr = part;
  if (part->op != EXPR_AND) add_target(targets, whole);
  for (size_t i = 0; part->op == EXPR_AND && i < 2; i++) add_parts(targets, whole, part->arguments[i]);
}

static bool add_constraints(Targets *targets, Mentions constraints, Error *error) {
  for (const Mention *text = constraints.items; text && text < constraints.items + constraints.count; text++) {
    Target target = {.text = text->text};
    if (!parse(targets, *text, &target.formula, error)) return false;
    if (!is_condition(target.formula.expr) && target.formula.expr->op != EXPR_SELECT)
      return error_in(error, text->place, "'%.200s' is no condition, such as power_w <= 400", text->text);
    add_parts(targets, target, target.formula.expr);
    if (targets->list.count - targets->goal_count > SEARCH_CONSTRAINT_LIMIT)
      return error_in(error, text->place, "a search may have at most %d constraints", SEARCH_CONSTRAINT_LIMIT);
  }
  return true;
}

bool targets_bind(Targets *targets, const Space *space, Error *error) {
  const Job *job = space->job;
  *targets = (Targets){.space = space, .schema = schema_of_points(space)};
  targets->first_metric = targets->schema.column_count - 1 - metric_count;
  targets->typical =
      arena_alloc(job->arena, space->inputs.workloads.count * targets->schema.column_count, sizeof(Value));
  return add_goals(targets, job->search.min, false, error) && add_goals(targets, job->search.max, true, error) &&
         add_constraints(targets, job->search.subject_to, error);
}

static double evaluate(Formula formula, const Expr *part, const Value *inputs) {
  double number;
  Error unused;
  formula.expr = part;
  formula_evaluate(&formula, inputs, &number, &unused);
  return number;
}

// How far `a` is above `b`. Near each other, both forms are the logarithm of their ratio.
static double excess_over(double a, double b) {
  if (a == b || isnan(a) || isnan(b)) return a - b;
  return a > 0 && b > 0 && isnormal(a / b) ? portable_log(a / b) : (a - b) / (fabs(a) / 2 + fabs(b) / 2);
}

static double find_excess(Formula formula, const Expr *part, const Value *inputs) {
  const Expr *const *sides = part->arguments;
  double truth = evaluate(formula, part, inputs);
  double excess = NAN;
  if (isnan(truth)) return NAN;
  if (part->op == EXPR_AND)
    excess = fmax(find_excess(formula, sides[0], inputs), find_excess(formula, sides[1], inputs));
  if (part->op == EXPR_OR)
    excess = fmin(find_excess(formula, sides[0], inputs), find_excess(formula, sides[1], inputs));
  if (part->op == EXPR_NOT) excess = find_excess(formula, sides[0], inputs);
  if (expr_is_comparison(part->op))
    excess = excess_over(evaluate(formula, sides[0], inputs), evaluate(formula, sides[1], inputs));
  if (isnan(excess)) excess = PLAIN_EXCESS;
  return truth != 0 ? -fabs(excess) : fmax(fabs(excess), HAIR);
}

// A target's numbers on the workloads so far.
typedef struct {
  double sum;
  double log_sum;
  double least;
  double most;
} Gathered;

static void gather(const Targets *targets, const Value *row, size_t workload, Gathered *gathered) {
  for (size_t i = 0; i < targets->list.count; i++, gathered++) {
    Formula formula = targets->list.items[i].formula;
    Value inputs[formula.inputs.count + 1];
    for (size_t j = 0; j < formula.inputs.count; j++) inputs[j] = row[formula.inputs.items[j]];
    double number =
        i < targets->goal_count ? evaluate(formula, formula.expr, inputs) : find_excess(formula, formula.expr, inputs);
    if (!workload) *gathered = (Gathered){.least = number, .most = number};
    gathered->sum += number;
    gathered->least = fmin(gathered->least, number);
    gathered->most = fmax(gathered->most, number);
    if (number > 0) gathered->log_sum += portable_log(number);
  }
}

// A goal that is negative somewhere has no geometric mean, and takes the arithmetic one.
static double mean_of(const Gathered *gathered, double count) {
  if (gathered->least == gathered->most || gathered->least == 0) return gathered->least;
  return gathered->least > 0 ? portable_exp(gathered->log_sum / count) : gathered->sum / count;
}

static void conclude(const Targets *targets, const Gathered *gathered, double *numbers) {
  for (size_t i = 0; i < targets->list.count; i++, gathered++) {
    numbers[i] =
        i < targets->goal_count ? mean_of(gathered, (double)targets->space->inputs.workloads.count) : gathered->most;
    if (!isfinite(gathered->sum)) numbers[i] = NAN;
  }
}

void targets_measure(const Targets *targets, const Value *rows, double *numbers) {
  Gathered gathered[TARGET_LIMIT] = {0};
  for (size_t i = 0; i < targets->space->inputs.workloads.count; i++)
    gather(targets, rows + i * targets->schema.column_count, i, gathered);
  conclude(targets, gathered, numbers);
}

static Value known_label(const Space *space, const SpacePoint *point, size_t column) {
  if (column == 1) return value_of_word(space->inputs.workloads.items[point->workload].name);
  return column == 2 ? value_of_word(space->inputs.archs.items[point->arch].name)
                     : column_get(space->designs, point->row);
}

static Value forecast_value(const Targets *targets, const SpacePoint *point, size_t column) {
  static const Result NO_RESULT;
  const Metric *metric = metric_of(targets, column);
  size_t first_variable = targets->first_metric - targets->space->variables.count;
  if (takes_simulation(metric)) return targets->typical[point->workload * targets->schema.column_count + column];
  if (metric) return metric_value(metric, &point->point.machine, &NO_RESULT);
  return column >= first_variable ? point->values[column - first_variable] : known_label(targets->space, point, column);
}

bool targets_forecast(const Targets *targets, const uint64_t *design, double *numbers) {
  const Space *space = targets->space;
  Gathered gathered[TARGET_LIMIT] = {0};
  Value row[targets->schema.column_count];
  for (uint32_t workload = 0; workload < space->inputs.workloads.count; workload++) {
    SpacePoint point;
    Error unused;
    bool keep = true;
    lattice_point(space, design, workload, &point);
    if (!point.in_range || (space->variables.where && (!survey_test_where(space, &point, &keep, &unused) || !keep)))
      return false;
    for (const Target *target = targets->list.items; target < targets->list.items + targets->list.count; target++)
      for (size_t i = 0; i < target->formula.inputs.count; i++)
        row[target->formula.inputs.items[i]] = forecast_value(targets, &point, target->formula.inputs.items[i]);
    gather(targets, row, workload, gathered);
  }
  conclude(targets, gathered, numbers);
  return true;
}
