// A column's name, unit and meaning come from the tables of parameters and metrics, or from a kernel's text.
// The words of `workload` and `arch` are in the order of the inputs, so that their codes index /provenance.
#include "driver/store/rows/schema.h"

#include "sim/base/bits.h"
#include "sim/metrics/metrics.h"
#include <string.h>

static Words *words_of(Arena *arena, const char *const *list) {
  Words *words = arena_alloc(arena, 1, sizeof *words);
  while (list && *list) words_add(arena, words, *list++);
  return words;
}

Column schema_plain_column(const char *name, const char *unit, const char *description, ValueKind kind, Role role) {
  return (Column){name, unit, description, kind, role, .domain.is_complete = true};
}

Column schema_machine_column(Arena *arena, const Param *param) {
  Column column = schema_plain_column(param->name, param->unit, param->description, param->kind, ROLE_PARAMETER);
  column.domain.words = words_of(arena, param->words);
  return column;
}

static Column point_column(void) {
  return schema_plain_column("point", "", "the number of the row in /points, from 0", VALUE_INTEGER, ROLE_LABEL);
}

static Domain *add_label(Arena *arena, Schema *schema, const char *name, const char *description, bool from_points) {
  Column column = schema_plain_column(name, "", description, VALUE_WORD, ROLE_LABEL);
  column.origin = from_points ? ORIGIN_POINTS : ORIGIN_NONE;
  column.domain.words = words_of(arena, NULL);
  return &schema_add(arena, schema, column)->domain;
}

static void add_labels(Arena *arena, Schema *schema, const Space *space) {
  const Inputs *inputs = &space->inputs;
  schema_add(arena, schema, point_column());
  Words *workloads = add_label(arena, schema, "workload", "what ran", inputs->row_workloads)->words;
  for (size_t i = 0; i < inputs->workloads.count; i++) words_add(arena, workloads, inputs->workloads.items[i].name);
  Words *archs =
      add_label(arena, schema, "arch", "the GPU that gives all parameters that are not columns", inputs->row_archs)
          ->words;
  for (size_t i = 0; i < inputs->archs.count; i++) words_add(arena, archs, inputs->archs.items[i].name);
  if (!space->designs) return;
  Domain *designs = add_label(arena, schema, "design", "the label of the row of the job's points", true);
  for (size_t row = 0; row < space->job->points.table.row_count; row++) {
    const char *design = space->designs->cells[row].word;
    if (design) words_add(arena, designs->words, design);
    designs->is_complete &= design != NULL;
  }
}

static Column variable_column(const Space *space, Variable *variable) {
  Column column = schema_plain_column(variable->name.text, "", "a free variable of the job",
                                      schema_variable_kind(variable), ROLE_PARAMETER);
  column.origin = variable->origin;
  column.domain = (Domain){.words = &variable->words,
                           .is_complete = !variable->formula && !(variable->is_free && variable->cells),
                           .has_negative = variable->has_negative};
  for (size_t i = space->inputs.workloads.count; i--;) {
    const KernelParam *param = variable->bindings[i].kernel;
    column.domain.is_complete &= variable_applies(variable, i);
    if (!param) continue;
    column.description = param->description;
    column.domain.is_complete &= mix_default(&space->inputs.workloads.items[i], param).kind != VALUE_MISSING;
  }
  for (size_t i = 0; variable->param && i < space->inputs.workloads.count; i++) {
    if (variable->bindings[i].kernel) continue;
    column.unit = variable->param->unit;
    column.description = variable->param->description;
  }
  return column;
}

static Column metric_column(Arena *arena, const Metric *metric) {
  Column column = schema_plain_column(metric->name, metric->unit, metric->description, metric->kind, ROLE_METRIC);
  column.domain = (Domain){.words = words_of(arena, metric->words), .is_complete = !strcmp(metric->name, "status")};
  return column;
}

Schema schema_of_points(const Space *space) {
  Arena *arena = space->job->arena;
  Schema schema = {0};
  add_labels(arena, &schema, space);
  for (size_t i = 0; i < space->variables.count; i++)
    schema_add(arena, &schema, variable_column(space, &space->variables.items[i]));
  for (size_t i = 0; i < metric_count; i++) schema_add(arena, &schema, metric_column(arena, &metrics[i]));
  if (job_goal_count(space->job))
    schema_add(arena, &schema,
               schema_plain_column(ROUND_COLUMN, "", "the round in which the search tried the design, from 1",
                                   VALUE_INTEGER, ROLE_LABEL));
  return schema;
}

Schema schema_of_parts(Arena *arena) {
  const Column columns[] = {
      point_column(),
      schema_plain_column("application", "", "the number of the application in its point, from 0", VALUE_INTEGER,
                          ROLE_LABEL),
      schema_plain_column("launch", "", "the number of the launch in its workload, from 1", VALUE_INTEGER, ROLE_LABEL),
      schema_plain_column("kernel", "", "the name of the kernel", VALUE_WORD, ROLE_LABEL),
      schema_plain_column("cycles", "cycles", "from the launch to its end, with launch_latency", VALUE_INTEGER,
                          ROLE_METRIC),
      schema_plain_column("warp_instructions", "instructions", "instructions issued", VALUE_INTEGER, ROLE_METRIC),
      schema_plain_column("thread_instructions", "instructions", "their active lanes", VALUE_INTEGER, ROLE_METRIC),
      schema_plain_column("active_cycles", "cycles", "the cycles in which the busiest SM held one of its blocks",
                          VALUE_INTEGER, ROLE_METRIC)};
  Schema schema = {0};
  for (size_t i = 0; i < LENGTH(columns); i++) schema_add(arena, &schema, columns[i]);
  return schema;
}
