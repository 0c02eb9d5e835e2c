// The data are a list of columns, which web/designs.js describes. The rows are designs, the best first.
#include "analysis/report/explorer.h"

#include "analysis/query/design_table.h"
#include "sim/base/bits.h"
#include <string.h>

enum { ROW_LIMIT = 4000, LEAST_ROW_LIMIT = 100, CELL_LIMIT = 120000, COLUMNS_BESIDE_CHOICES = 12 };
enum { DERIVED_LIMIT = 16, WORKLOAD_LIMIT = 8, WORD_CHARACTERS = 100 };

static const char ELEMENTS[] =
    "<noscript><p>This part needs JavaScript. <code>warpfarm best</code> prints the best designs.</p></noscript>\n"
    "<div id=\"controls\"></div>\n"
    "<div id=\"scatter\"></div>\n"
    "<p class=\"note\">Point at a dot for its design. Drag along an axis below to filter, and click it to undo "
    "that.</p>\n"
    "<div id=\"parallel\"></div>\n"
    "<p id=\"status\" aria-live=\"polite\"></p>\n"
    "<div class=\"rows\"><table id=\"designs\"></table></div>\n";

static const Goal *find_goal(const Study *study, const char *name) {
  for (size_t i = 0; i < study->goals.count; i++)
    if (!strcmp(study->goals.items[i].column->name, name)) return &study->goals.items[i];
  return NULL;
}

bool explorer_is_max(const Study *study, const char *metric) {
  const Goal *goal = find_goal(study, metric);
  return goal ? goal->is_max : goal_is_max_by_default(metric);
}

// The goals come first, and then the area, so the first two are what the reader starts with.
static Phrases list_metrics(const Study *study) {
  static const char *const USUAL[] = {"area_mm2", "speedup", "time_us", "power_w", "energy_uj", "ipc"};
  Phrases metrics = {0};
  for (size_t i = 0; i < study->goals.count; i++)
    *VECTOR_ADD(study->arena, metrics, 1) = study->goals.items[i].column->name;
  for (size_t i = 0; i < LENGTH(USUAL); i++)
    if (table_find(&study->ranked.table, USUAL[i]) && !find_goal(study, USUAL[i]))
      *VECTOR_ADD(study->arena, metrics, 1) = USUAL[i];
  return metrics;
}

static void add_seed_columns(const Study *study, Rows rows, Table *table) {
  Arena *arena = study->arena;
  const Column *goal = study->goal.column;
  Column *spreads = table_add(arena, table,
                              (Column){arena_printf(arena, "%s_spread", goal->name), goal->unit,
                                       "from the least to the greatest over " SEED_COLUMN, .kind = VALUE_REAL});
  for (size_t i = 0; i < rows.count; i++) {
    Spread spread = study_spread(study, rows.rows[i]);
    column_set(spreads, i, value_of_real(spread.most - spread.least));
  }
  Column *verdicts = table_add(
      arena, table, (Column){"against_best", .description = "a tie if their spreads overlap", .kind = VALUE_WORD});
  for (size_t i = 1; i < rows.count; i++)
    column_set(verdicts, i, value_of_word(study_is_tie(study, rows.rows[i], rows.rows[0]) ? "tie" : "worse"));
}

static void add_workload_columns(const Study *study, Rows rows, Table *table) {
  const Designs *designs = &study->designs;
  const Column *goal = study->point_goals;
  for (size_t workload = 0; workload < designs->workloads.count; workload++) {
    const char *name = arena_printf(study->arena, "%s on %s", goal->name, designs->workloads.items[workload]);
    Column *column =
        table_add(study->arena, table, (Column){name, goal->unit, .kind = VALUE_REAL, .role = ROLE_METRIC});
    for (size_t i = 0; i < rows.count; i++)
      column_set(column, i, column_get(goal, designs_point(designs, study->design_numbers[rows.rows[i]], workload)));
  }
}

static Table tabulate(const Study *study, Phrases metrics, Rows rows) {
  size_t workload_count = study->designs.workloads.count;
  if (workload_count == 1) *VECTOR_ADD(study->arena, metrics, 1) = "bottleneck";
  Table table = design_table_make(study->selection.all, &study->ranked, rows, metrics, DERIVED_LIMIT);
  if (study->designs.seeds) add_seed_columns(study, rows, &table);
  if (workload_count > 1 && workload_count <= WORKLOAD_LIMIT) add_workload_columns(study, rows, &table);
  return table;
}

static const char *role_of(const Study *study, const Column *column) {
  if (column_is_choice(column)) return "choice";
  if (column->role == ROLE_METRIC && column->kind != VALUE_WORD) return "metric";
  return goal_rounds(study->points) && !strcmp(column->name, "round") ? "round" : "detail";
}

static json_t *json_of_label(Arena *arena, const char *text, size_t limit) {
  return json_of_text(arena, prose_label(arena, text, limit));
}

// Words become their places in a list.
static void put_values(const Study *study, const Column *column, size_t row_count, json_t *object) {
  Arena *arena = study->arena;
  json_t *values = json_array(), *texts = json_array();
  Words words = {0};
  for (size_t row = 0; row < row_count; row++) {
    Value value = column_get(column, row);
    if (value.kind == VALUE_WORD) value = value_of_integer((int64_t)words_add(arena, &words, value.word));
    json_append(arena, values, json_of_value(arena, value));
  }
  for (size_t i = 0; i < words.list.count; i++)
    json_append(arena, texts, json_of_label(arena, words.list.items[i], WORD_CHARACTERS));
  json_put(arena, object, "values", values);
  json_put(arena, object, "words", texts);
}

static json_t *json_of_column(const Study *study, const Column *column, size_t row_count) {
  Arena *arena = study->arena;
  bool is_of_workload = !table_find(&study->ranked.table, column->name);
  bool is_max = is_of_workload ? study->goal.is_max : explorer_is_max(study, column->name);
  json_t *object = json_object();
  json_put(arena, object, "name", json_of_label(arena, column->name, WORD_CHARACTERS));
  json_put(arena, object, "label", json_of_label(arena, prose_axis(arena, column), WORD_CHARACTERS));
  json_put(arena, object, "about",
           json_of_label(arena, column->description ? column->description : "", HTML_LINE_CHARACTERS));
  json_put(arena, object, "role", json_string(role_of(study, column)));
  json_put(arena, object, "isMax", json_boolean(is_max));
  put_values(study, column, row_count, object);
  return object;
}

static json_t *json_of_place(const Table *table, const char *name) {
  return json_integer(table_find(table, name) - table->columns);
}

static json_t *json_of_designs(const Study *study, Phrases metrics, const Table *table) {
  Arena *arena = study->arena;
  json_t *data = json_object(), *columns = json_array(), *goals = json_array(), *ranking = json_array();
  for (size_t i = 0; i < table->column_count; i++)
    json_append(arena, columns, json_of_column(study, &table->columns[i], table->row_count));
  for (size_t i = 0; i < max64(study->goals.count, 2); i++)
    json_append(arena, goals, json_of_place(table, metrics.items[i]));
  for (size_t i = 0; i < study->curves.count; i++) {
    const Column *column = study->curves.list[i].factor->column;
    if (column && table_find(table, column->name)) json_append(arena, ranking, json_of_place(table, column->name));
  }
  json_put(arena, data, "noun", json_string(study->noun));
  json_put(arena, data, "goals", goals);
  json_put(arena, data, "ranking", ranking);
  json_put(arena, data, "columns", columns);
  return data;
}

void explorer_write(Html html, const Study *study) {
  Arena *arena = html.arena;
  if (!study->sorted.count) return;
  Phrases metrics = list_metrics(study);
  size_t room = CELL_LIMIT / (study->choices.count + COLUMNS_BESIDE_CHOICES);
  Rows rows = explorer_choose_rows(study, metrics, min64(max64(room, LEAST_ROW_LIMIT), ROW_LIMIT));
  Table table = tabulate(study, metrics, rows);
  fputs("<h2 id=\"explore\">Explore</h2>\n", html.out);
  if (rows.count < study->sorted.count)
    fprintf(html.out,
            "<p class=\"note\">This page holds %s of the %s: the best, those on or near the fronts of the usual goals, "
            "and a random sample. "
            "So after a filter, better ones may be missing; <code>--where</code> filters them all.</p>\n",
            prose_count(arena, rows.count, ""), prose_count(arena, study->sorted.count, study->noun));
  fputs(ELEMENTS, html.out);
  html_json(html, "data", json_of_designs(study, metrics, &table));
}
