// Effects are worked out on logarithms, so that "twice as fast" counts the same for a short kernel as for a long one,
// and a mean over workloads is their geometric mean.
#include "analysis/report/study.h"

#include "analysis/query/design_table.h"
#include "analysis/query/pareto.h"
#include <math.h>
#include <string.h>

// `best` has nothing to say if one workload never ran. A report goes on with the others, and says so.
static const Sheet *drop_workloads_without_results(Study *study, Arena *scratch) {
  const Sheet *points = study->points;
  size_t count = points->table.row_count, kept = 0;
  const Column *workload = sheet_column(points, "workload"), *status = sheet_column(points, "status");
  Groups workloads = groups_of_column(scratch, workload, count);
  bool *has_ok = arena_alloc(scratch, workloads.count, sizeof *has_ok);
  for (size_t row = 0; row < count; row++) has_ok[group_of(workloads, row)] |= column_holds(status, row, "ok");
  for (size_t i = 0; i < workloads.count; i++)
    if (!has_ok[i])
      *VECTOR_ADD(study->arena, study->unranked_workloads, 1) =
          prose_value(study->arena, column_get(workload, workloads.firsts[i]));
  if (!study->unranked_workloads.count) return points;
  uint32_t *rows = arena_alloc(study->arena, count, sizeof *rows);
  for (uint32_t row = 0; row < count; row++)
    if (has_ok[group_of(workloads, row)]) rows[kept++] = row;
  Sheet *picked = arena_alloc(study->arena, 1, sizeof *picked);
  *picked = sheet_pick(points, rows, kept);
  return picked;
}

static bool find_designs(Study *study, Error *error) {
  Arena scratch = arena_scratch(study->arena);
  const Sheet *points = drop_workloads_without_results(study, &scratch);
  arena_free(&scratch);
  if (!designs_make(&(Selection){.all = points, .rows = points}, &study->designs, error)) return false;
  study->noun = designs_noun(&study->designs);
  return true;
}

static bool pick_ranked(Study *study, const Column *goal, Error *error) {
  const Sheet *designs = &study->designs.sheet;
  size_t count = 0;
  study->design_numbers = arena_alloc(study->arena, designs->table.row_count, sizeof *study->design_numbers);
  for (uint32_t row = 0; row < designs->table.row_count; row++) {
    double value = column_real(goal, row);
    if (value <= 0 && study->is_goal_given)
      return error_set(error,
                       "a report compares ratios, and '%s' is %s at some points; give another goal, or "
                       "leave those out with --where '%s > 0'",
                       goal->name, value < 0 ? "negative" : "0", goal->name);
    if (value > 0 && isfinite(value)) study->design_numbers[count++] = row;
  }
  study->ranked = sheet_pick(designs, study->design_numbers, count);
  return true;
}

// A ranking by area or by a parameter says little, so the first other goal moves to the front.
static void lead_with_main_goal(Goals goals) {
  for (size_t i = 0; i < goals.count; i++) {
    Goal goal = goals.items[i];
    if (goal.column->role != ROLE_METRIC || !strcmp(goal.column->name, "area_mm2")) continue;
    memmove(goals.items + 1, goals.items, i * sizeof goal);
    goals.items[0] = goal;
    return;
  }
}

// A search may aim at a parameter, such as the fewest SMs that are fast enough. Speed then ranks its designs.
static bool choose_goals(Study *study, Error *error) {
  Goals *goals = &study->goals;
  if (!designs_find_goals(&study->designs, study->question.goals, goals, error)) return false;
  lead_with_main_goal(*goals);
  study->is_goal_given = goals->count && (goals->items->column->role == ROLE_METRIC || !goal_rounds(study->points));
  if (!study->is_goal_given) {
    const char *speed = goal_speed_metric(study->points);
    *VECTOR_ADD(study->arena, *goals, 1) =
        (Goal){sheet_column(&study->designs.sheet, speed), goal_is_max_by_default(speed)};
    lead_with_main_goal(*goals);
  }
  const char *name = goals->items->column->name;
  if (goals->items->column->role != ROLE_METRIC)
    return error_set(error, "a report's goal must be a metric with numbers, and '%s' is none", name);
  if (!pick_ranked(study, goals->items->column, error)) return false;
  for (size_t i = 0; i < goals->count; i++)
    goals->items[i].column = sheet_column(&study->ranked, goals->items[i].column->name);
  study->goal = goals->items[0];
  study->is_speed = !strcmp(name, study->goal.is_max ? "gops" : "time_us");
  if (study->designs.workloads.count > 1) study->point_goals = sheet_column(study->designs.points, name);
  return true;
}

// Equal points have only their numbers to go by.
static void list_choices(Study *study) {
  const Table *table = &study->ranked.table;
  for (const Column *head = table->columns; head < table->columns + table->column_count; head++)
    if (column_is_choice(head) && design_table_tells_apart(study->selection.all, &study->ranked, head))
      *VECTOR_ADD(study->arena, study->choices, 1) = head;
  if (!study->choices.count && table->row_count > 1)
    *VECTOR_ADD(study->arena, study->choices, 1) = sheet_column(&study->ranked, "point");
}

static void rank(Study *study) {
  Goal pair[] = {study->goal, {sheet_column(&study->ranked, "area_mm2"), false}};
  Goals goals = {pair, 2, 2};
  study->sorted = goals_sort(study->arena, goals, study->ranked.table.row_count);
  study->front = pareto_front(study->arena, goals, study->sorted);
}

static Responses list_merits(Arena *arena, const Study *study) {
  size_t count = study->ranked.table.row_count;
  double *merits = arena_alloc(arena, count, sizeof *merits);
  for (size_t row = 0; row < count; row++) merits[row] = study_merit(study, row);
  Responses responses = {.mean = merits};
  for (size_t workload = 0; study->point_goals && workload < study->designs.workloads.count; workload++) {
    merits = arena_alloc(arena, count, sizeof *merits);
    for (size_t row = 0; row < count; row++) merits[row] = study_merit_on(study, workload, row);
    *VECTOR_ADD(arena, responses.parts, 1) = merits;
  }
  return responses;
}

static void find_curves(Study *study) {
  Arena scratch = arena_scratch(study->arena);
  study->factors = factors_find(&study->ranked);
  Responses merits = list_merits(&scratch, study);
  study->curves = curves_find(study->arena, &study->factors, &merits);
  arena_free(&scratch);
}

Goals study_asked_goals(const Study *study) {
  Goals goals = study->goals;
  return study->is_goal_given || goals.count == 1 ? goals : (Goals){.items = goals.items + 1, .count = goals.count - 1};
}

Spread study_spread(const Study *study, size_t row) {
  double goal = column_real(study->goal.column, row);
  if (!study->designs.seeds) return (Spread){goal, goal};
  return designs_spread(&study->designs, study->goal.column->name, study->design_numbers[row]);
}

bool study_is_tie(const Study *study, size_t row, size_t other) {
  return spreads_overlap(study_spread(study, row), study_spread(study, other));
}

static void measure_noise(Study *study) {
  size_t count = study->ranked.table.row_count;
  for (size_t row = 0; study->designs.seeds && row < count; row++)
    study->noise += spread_share(study_spread(study, row)) / (double)count;
}

static double goal_with_seed(const Study *study, const Column *goal, size_t row, size_t workload, size_t turn) {
  const Designs *designs = &study->designs;
  uint32_t design = study->design_numbers[row];
  if (workload == ALL_WORKLOADS) return designs_with_seed(designs, goal, design, turn);
  return seeds_value(designs->seeds, goal, designs_point(designs, design, workload), turn);
}

double study_noise_of(const Study *study, const Factor *factor, size_t workload) {
  const Seeds *seeds = study->designs.seeds;
  if (!seeds) return 0;
  Arena scratch = arena_scratch(study->arena);
  const Column *goal = sheet_column(seeds->points, study->goal.column->name);
  Mean *means = arena_alloc(&scratch, factor->levels.count * seeds->count, sizeof *means); // by level, and then by seed
  for (size_t row = 0; row < study->ranked.table.row_count; row++)
    for (size_t turn = 0; turn < seeds->count; turn++)
      mean_add(&means[group_of(factor->levels, row) * seeds->count + turn],
               goal_with_seed(study, goal, row, workload, turn));
  double sum = 0;
  for (size_t level = 0; level < factor->levels.count; level++) {
    Mean of_level = {0};
    for (size_t turn = 0; turn < seeds->count; turn++)
      mean_add(&of_level, mean_geometric(&means[level * seeds->count + turn]));
    sum += spread_share(spread_of(&of_level));
  }
  arena_free(&scratch);
  return sum / (double)factor->levels.count;
}

static bool model_finds_effect(const Study *study, const char *name) {
  for (const Curve *curve = study->curves.list; curve < study->curves.list + study->curves.count; curve++)
    if (!curve->is_paired && !strcmp(factor_name(curve->factor), name)) return trend_is_supported(&curve->mean);
  return false;
}

// The few pairs of a sample or a search may all lie where a parameter does nothing, so the model overrules them.
static void find_no_effects(Study *study) {
  NoEffects found = no_effect_find(study->points);
  for (size_t i = 0; i < found.count; i++)
    if (!study->is_speed || !model_finds_effect(study, found.items[i].name))
      *VECTOR_ADD(study->arena, study->no_effects, 1) = found.items[i];
}

bool study_make(SqlTables tables, Question question, Study *study, Error *error) {
  *study = (Study){.arena = tables.points->arena, .question = question};
  if (!seeds_select(tables, question.where, &study->selection, error)) return false;
  study->points = study->selection.rows;
  if (question.where && !study->points->table.row_count) return error_set(error, "no point meets --where");
  if (!find_designs(study, error) || !choose_goals(study, error)) return false;
  list_choices(study);
  rank(study);
  measure_noise(study);
  find_curves(study);
  find_no_effects(study);
  return true;
}

static double merit_of(const Study *study, double value) { return study->goal.is_max ? log(value) : -log(value); }

double study_merit(const Study *study, size_t row) { return merit_of(study, column_real(study->goal.column, row)); }

double study_merit_on(const Study *study, size_t workload, size_t row) {
  uint32_t point = designs_point(&study->designs, study->design_numbers[row], workload);
  return merit_of(study, column_real(study->point_goals, point));
}

bool study_saw_no_effect(const Study *study, const Factor *factor) {
  return study->is_speed && factor->column && no_effect_includes(study->no_effects, factor->column->name);
}

Tally study_tally(const Study *study, const char *name) {
  const Column *column = sheet_column(study->points, name);
  Tally tally = {0};
  for (size_t row = 0; row < study->points->table.row_count; row++)
    tally_add(study->arena, &tally, column_get(column, row));
  return tally;
}
