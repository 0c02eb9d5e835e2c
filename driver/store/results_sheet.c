// Opening checks that the columns which analysis reads by name are there, so that nothing later has to.
#include "driver/store/results_sheet.h"

#include "analysis/query/baseline.h"
#include "analysis/query/designs.h"
#include "analysis/query/formula.h"
#include "analysis/table/labels.h"
#include "driver/process/command.h"
#include "driver/store/results_so_far.h"
#include "sim/base/bits.h"
#include "sim/io/json.h"

static const char *const NEEDED_WORDS[] = {"workload", "arch", "status", "reason", "bottleneck", "occupancy_limit"};
static const char *const NEEDED_NUMBERS[] = {"point",    "time_us",     "gops",     "thread_instructions",
                                             "area_mm2", "occupancy",   "sms_used", "achieved_occupancy",
                                             "slots",    "slots_issued"};

static bool open_table(ResultsSheet *file, const char *name, Sheet *sheet, Error *error) {
  if (!results_table(&file->results, name, sheet, error)) return false;
  sheet->fault = &file->fault;
  return true;
}

static bool check_columns(const ResultsSheet *file, const char *const *names, size_t count, bool words, Error *error) {
  for (size_t i = 0; i < count; i++) {
    const Column *head = table_find(&file->points.table, names[i]);
    if (!head || (head->kind == VALUE_WORD) != words)
      return error_at(error, file->results.path, 0, "the file is damaged: it lacks the column '%s'", names[i]);
  }
  return true;
}

static bool add_speedup(Sheet *points, const char *choice, Error *error) {
  Table *table = &points->table;
  Column speedup;
  if (table_find(table, "speedup")) return error_set(error, "--baseline: the job has a 'speedup' of its own");
  const char *name = baseline_name(points->arena, choice);
  if (!table_require(table, name, error)) return error_locate(error, "--baseline", 0);
  for (const Column *head = table->columns; head < table->columns + table->column_count; head++)
    if (baseline_reads(head, choice)) sheet_load(points, head);
  labels_mark_followers(points);
  if (!sheet_check(points, error)) return false;
  if (!baseline_speedup(points->arena, table, choice, &speedup, error))
    return error_set(error, "--baseline %s: %s", choice, error->message);
  table_add(points->arena, table, speedup);
  return true;
}

bool results_sheet_open(Arena *arena, const char *path, const char *baseline, ResultsSheet *file, Error *error) {
  *file = (ResultsSheet){.tables.points = &file->points};
  if (!results_open_so_far(arena, path, &file->results, error) || !open_table(file, "points", &file->points, error) ||
      !check_columns(file, NEEDED_WORDS, LENGTH(NEEDED_WORDS), true, error) ||
      !check_columns(file, NEEDED_NUMBERS, LENGTH(NEEDED_NUMBERS), false, error))
    return false;
  if (results_has_parts(&file->results)) {
    if (!open_table(file, "parts", &file->parts, error)) return false;
    file->tables.parts = &file->parts;
  }
  return !baseline || add_speedup(&file->points, baseline, error);
}

bool results_sheet_open_designs(Arena *arena, const char *path, const char *baseline, ResultsSheet *file,
                                Error *error) {
  if (!results_sheet_open(arena, path, baseline, file, error)) return false;
  if (file->results.shard_count > 1)
    command_warn("this file is only one shard of its sweep; 'warpfarm merge' joins them");
  if (!baseline) labels_mark_followers(&file->points);
  return true;
}

static Phrases read_formulas(Arena *arena, const json_t *search, const char *key) {
  Phrases formulas = {0};
  const json_t *list = json_object_get(search, key);
  for (size_t i = 0; i < json_array_size(list); i++)
    if (json_is_string(json_array_get(list, i)))
      prose_add(arena, &formulas, "%s", json_string_value(json_array_get(list, i)));
  return formulas;
}

static const char *describe_conditions(Arena *arena, Phrases conditions) {
  return conditions.count == 1 ? conditions.items[0]
                               : arena_printf(arena, "(%s)", prose_join(arena, conditions, ") and ("));
}

static bool add_constraint(ResultsSheet *file, Phrases conditions, Error *error) {
  Arena *arena = file->points.arena;
  Table *table = &file->points.table;
  const char *formula = arena_printf(arena, "(%s) && 1", prose_join(arena, conditions, ") && ("));
  if (!formula_add_column(&file->points, "subject_to", formula, error)) return false;
  Column *added = table_find(table, formula);
  *added = (Column){CONSTRAINT_COLUMN, .description = describe_conditions(arena, conditions), .kind = VALUE_REAL,
                    .role = ROLE_METRIC, .cells = added->cells};
  return true;
}

bool results_sheet_recall_search(ResultsSheet *file, bool is_constrained, GoalNames *goals, Error *error) {
  Arena *arena = file->points.arena;
  if (!goal_rounds(&file->points)) return true;
  const char *job = results_job(&file->results, error);
  if (!job) return false;
  json_t *search = json_read_entry(arena, job, "search");
  Phrases conditions = read_formulas(arena, search, "subject_to");
  if (!goals->maximised.count && !goals->minimised.count)
    *goals = (GoalNames){read_formulas(arena, search, "max"), read_formulas(arena, search, "min")};
  json_decref(search);
  return !is_constrained || !conditions.count || add_constraint(file, conditions, error);
}
