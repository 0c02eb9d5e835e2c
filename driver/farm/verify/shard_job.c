// The axes of the sweep become columns of `points`, and `sample`, `search` and `where` have done their work. Settings
// and formulas stay, so what follows from them is still checked.
#include "driver/farm/verify/shard_job.h"

#include <string.h>

// A real keeps its point, since a free variable has the kind of its values.
static const char *cell_text(Arena *arena, Value value) {
  char buffer[VALUE_TEXT_SIZE];
  if (value.kind == VALUE_MISSING) return NULL;
  if (value.kind == VALUE_WORD) return value.word;
  const char *text = value_text(value, buffer);
  return arena_printf(arena, value.kind == VALUE_REAL && !strpbrk(text, ".e") ? "%s.0" : "%s", text);
}

// A job has only the workloads that its points name, and those decide what a parameter means. So each gets a point.
static void name_every_workload(const Job *job, size_t first) {
  const Column *workloads = table_find(&job->points.table, "workload");
  const Column *archs = table_find(&job->points.table, "arch");
  for (size_t i = 0; i < job->workloads.count; i++) {
    workloads->cells[first + i].word = job->workloads.items[i].name;
    archs->cells[first + i].word = job->archs.items[0].text;
  }
}

static void drop_sweep(Job *job) {
  size_t kept = 0;
  for (size_t i = 0; i < job->settings.count; i++)
    if (job->settings.items[i].origin != ORIGIN_SWEEP) job->settings.items[kept++] = job->settings.items[i];
  job->settings.count = kept;
  job->sample = (JobSample){0};
  job->search.budget = 0; // its goals stay, as they may name columns
  job->where = (Mention){0};
}

bool shard_job_take_rows(const Results *results, Job *job, Error *error) {
  Sheet sheet;
  if (!results_stored_table(results, "points", &sheet, error)) return false;
  size_t rows = sheet.table.row_count;
  Table *points = &job->points.table;
  *points = (Table){.row_count = rows + job->workloads.count};
  job->points.lines = arena_alloc(job->arena, points->row_count, sizeof(size_t));
  job->points_place = (JobPlace){.file = results->path};
  for (const Column *head = sheet.table.columns; head < sheet.table.columns + sheet.table.column_count; head++) {
    if (!column_is_choice(head)) continue;
    Cell *cells = table_add(job->arena, points, (Column){.name = head->name, .kind = VALUE_WORD})->cells;
    sheet_load(&sheet, head);
    for (size_t row = 0; row < rows; row++) cells[row].word = cell_text(job->arena, column_get(head, row));
  }
  if (!sheet_check(&sheet, error)) return false;
  if (!table_find(points, "workload") || !table_find(points, "arch") || !job->archs.count)
    return error_at(error, results->path, 0, "the file is damaged: its rows lack their workloads or archs");
  name_every_workload(job, rows);
  drop_sweep(job);
  return true;
}
