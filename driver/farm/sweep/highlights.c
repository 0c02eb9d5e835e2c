// One pass over the file finds the fastest point of each of the first few workloads, and how many values each choice
// has, up to the number of lines that a plot can show well. The suggested plot is of axes that had an effect.
#include "driver/farm/sweep/highlights.h"

#include "analysis/query/caveats.h"
#include "analysis/query/goals.h"
#include "analysis/query/no_effect.h"
#include "analysis/query/seeds.h"
#include "analysis/table/groups.h"
#include "driver/process/command.h"
#include "driver/store/results_sheet.h"
#include "sim/base/bits.h"
#include "sim/base/value.h"
#include <errno.h>
#include <math.h>
#include <string.h>

enum { WORKLOAD_LIMIT = 4, FEW_VALUES = 8, LINE_LIMIT = 300 };

typedef struct {
  const Column *head;
  uint64_t hashes[FEW_VALUES + 1];
  size_t count; // of its values; above FEW_VALUES means many
} Choice;

typedef struct {
  const char *workload;
  size_t row;
  double cost; // the speed metric, negated if more of it is better
  double area;
} Fastest;

typedef struct {
  Arena *arena;
  const Sheet *points;
  const Column *speed;
  VECTOR(Choice) choices;  // the first is the workload
  VECTOR(Fastest) fastest; // one more than the limit means too many
} Survey;

static void count_values(Choice *choice, const Column *cells, size_t count) {
  for (size_t row = 0; row < count && choice->count <= FEW_VALUES; row++) {
    Value value = column_get(cells, row);
    if (value.kind == VALUE_MISSING || (row && column_cell(cells, row).integer == column_cell(cells, row - 1).integer))
      continue;
    size_t place = 0;
    choice->hashes[choice->count] = value_hash(value, 0);
    while (choice->hashes[place] != choice->hashes[choice->count]) place++;
    choice->count += place == choice->count;
  }
}

static void offer_fastest(Survey *survey, Fastest point) {
  size_t place = 0;
  while (place < survey->fastest.count && strcmp(survey->fastest.items[place].workload, point.workload) != 0) place++;
  if (place == survey->fastest.count)
    *VECTOR_ADD(survey->arena, survey->fastest, 1) =
        (Fastest){arena_printf(survey->arena, "%s", point.workload), .cost = INFINITY};
  Fastest *best = &survey->fastest.items[place];
  point.workload = best->workload;
  if (point.cost < best->cost || (point.cost == best->cost && point.area < best->area)) *best = point;
}

static void survey_block(Survey *survey, size_t first, Arena *arena) {
  const Sheet *points = survey->points;
  size_t count = min64(SHEET_BLOCK_ROWS, points->table.row_count - first);
  for (Choice *choice = survey->choices.items; choice < survey->choices.items + survey->choices.count; choice++) {
    if (choice->count > FEW_VALUES) continue;
    Column cells = sheet_block(points, choice->head, first, count, arena);
    count_values(choice, &cells, count);
  }
  Column workload = sheet_block(points, table_find(&points->table, "workload"), first, count, arena);
  Column area = sheet_block(points, table_find(&points->table, "area_mm2"), first, count, arena);
  Column speed = sheet_block(points, survey->speed, first, count, arena);
  double sign = goal_is_max_by_default(speed.name) ? -1 : 1;
  for (size_t row = 0; row < count && survey->fastest.count <= WORKLOAD_LIMIT; row++) {
    Value name = column_get(&workload, row);
    if (name.kind == VALUE_WORD && !isnan(column_real(&speed, row)))
      offer_fastest(survey,
                    (Fastest){name.word, first + row, sign * column_real(&speed, row), column_real(&area, row)});
  }
}

static void print_fastest(const Survey *survey, const Fastest *best) {
  Arena *arena = survey->arena;
  Column *cells = arena_alloc(arena, survey->choices.count, sizeof *cells);
  Columns varied = {0};
  for (size_t i = 1; i < survey->choices.count; i++) {
    cells[i] = sheet_block(survey->points, survey->choices.items[i].head, best->row, 1, arena);
    if (survey->choices.items[i].count > 1) *VECTOR_ADD(arena, varied, 1) = &cells[i];
  }
  Column limit = sheet_block(survey->points, table_find(&survey->points->table, "bottleneck"), best->row, 1, arena);
  const char *settings = prose_settings(arena, varied, 0);
  const char *lead = goal_is_max_by_default(survey->speed->name) ? "Highest throughput on " : "Fastest on ";
  const char *line = arena_printf(arena, "%s%s: %s%s%s, bottleneck %s", *settings ? lead : "", best->workload,
                                  prose_amount(arena, survey->speed, fabs(best->cost)), *settings ? " with " : "",
                                  settings, prose_value(arena, column_get(&limit, 0)));
  fprintf(stderr, "%s\n", prose_label(arena, line, LINE_LIMIT));
}

// As a shell reads it back, and never as an option.
static const char *shell_word(Arena *arena, const char *text) {
  static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (*text == '-') text = arena_printf(arena, "./%s", text);
  if (!text[strspn(text, PLAIN)]) return text;
  char *word = arena_alloc(arena, 4 * strlen(text) + 3, 1), *end = stpcpy(word, "'");
  for (; *text; text++) end = *text == '\'' ? stpcpy(end, "'\\''") : (char *)mempcpy(end, text, 1);
  *end = '\'';
  return word;
}

// The options of a plot, or NULL if nothing is worth one. Numbers come before words, and more values before fewer.
static const char *suggest_plot(const Survey *survey, NoEffects no_effects) {
  const Choice *x = NULL, *by = NULL, *workload = survey->choices.items, *end = workload + survey->choices.count;
  for (const Choice *choice = workload + 1; choice < end; choice++) {
    bool is_number = choice->head->kind != VALUE_WORD;
    if (choice->count < 2 || no_effect_includes(no_effects, choice->head->name) ||
        (!is_number && choice->count > FEW_VALUES))
      continue;
    if (!x || (is_number && (x->head->kind == VALUE_WORD || choice->count > x->count))) x = choice;
  }
  for (const Choice *choice = workload; !by && choice < end; choice++)
    if (choice != x && choice->count > 1 && choice->count <= FEW_VALUES &&
        !no_effect_includes(no_effects, choice->head->name))
      by = choice;
  if (!x) return NULL;
  return arena_printf(survey->arena, "-x %s -y %s%s%s", x->head->name, survey->speed->name, by ? " --by " : "",
                      by ? by->head->name : "");
}

static void print_next(const Survey *survey, NoEffects no_effects, const char *path, bool is_search) {
  Arena *arena = survey->arena;
  const char *program = shell_word(arena, program_invocation_name), *file = shell_word(arena, path);
  const char *plot = suggest_plot(survey, no_effects), *dot = strrchr(path, '.');
  int stem = dot && !strcmp(dot, ".h5") ? (int)(dot - path) : (int)strlen(path);
  fputs("Next:\n", stderr);
  if (!survey->fastest.count) {
    command_print(stderr, "  %s query %s 'SELECT status, reason, count(*) FROM points GROUP BY 1, 2'\n", program, file);
    return;
  }
  if (survey->points->table.row_count > 1) command_print(stderr, "  %s best %s\n", program, file);
  if (!is_search) command_print(stderr, "  %s plot %s %s\n", program, file, plot ? plot : "-y stalls");
  command_print(stderr, "  %s report %s -o %s\n", program, file,
                shell_word(arena, arena_printf(arena, "%.*s.html", stem, path)));
}

static void print_no_effects(NoEffects no_effects) {
  for (size_t i = 0; i < no_effects.count; i++) command_print(stderr, "%s\n", no_effects.items[i].sentence);
}

static void print_caveats(Phrases caveats) {
  for (size_t i = 0; i < caveats.count; i++) command_warn("%s", caveats.items[i]);
}

void highlights_print_remarks(const Sheet *points) {
  print_no_effects(no_effect_find(points));
  print_caveats(caveats_find(points));
}

static void print_all_fastest(const Survey *survey, const Seeds *seeds) {
  for (size_t i = 0; survey->fastest.count <= WORKLOAD_LIMIT && i < survey->fastest.count; i++)
    print_fastest(survey, &survey->fastest.items[i]);
  if (seeds && survey->fastest.count && survey->fastest.count <= WORKLOAD_LIMIT)
    fprintf(stderr, "%s `best` says which are ties.\n", seeds_sentence(seeds));
  if (goal_is_max_by_default(survey->speed->name)) fputs(GOAL_THROUGHPUT_NOTE "\n", stderr);
}

// A search has said what is best by its own goals.
static void print_highlights(const Sheet *points, const char *path, bool is_search) {
  Phrases caveats = caveats_find(points);
  const Seeds *seeds = seeds_average(points);
  if (seeds) points = &seeds->sheet;
  const Table *table = &points->table;
  Survey survey = {points->arena, points, .speed = table_find(table, goal_speed_metric(points))};
  for (const Column *head = table->columns; head < table->columns + table->column_count; head++)
    if (column_is_choice(head)) *VECTOR_ADD(survey.arena, survey.choices, 1) = (Choice){.head = head};
  for (size_t first = 0; first < table->row_count; first += SHEET_BLOCK_ROWS) {
    Arena block = arena_scratch(survey.arena);
    survey_block(&survey, first, &block);
    arena_free(&block);
  }
  NoEffects no_effects = no_effect_find(points);
  if (*points->fault->message || !survey.choices.count) return;
  if (!is_search) print_all_fastest(&survey, seeds);
  print_no_effects(no_effects);
  print_caveats(caveats);
  print_next(&survey, no_effects, path, is_search);
}

void highlights_print(Arena *arena, const char *path, bool is_search) {
  ResultsSheet file;
  Error error;
  if (results_sheet_open(arena, path, NULL, &file, &error)) print_highlights(&file.points, path, is_search);
  results_close(&file.results);
}
