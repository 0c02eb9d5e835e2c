// Binding goes in the order of the columns, which is also that of evaluation: a formula can read any parameter, and
// any free variable that is not derived after it. A name that is no parameter is taken for a free variable at first;
// if no formula reads it in the end, it was a typo.
#include "driver/job/space/binder.h"

#include "sim/base/bits.h"
#include "sim/metrics/metrics.h"
#include <stdlib.h>
#include <string.h>

static const char *const LABELS[] = {"point", "workload", "arch", "design"};

static bool is_label(const char *name) {
  for (size_t i = 0; i < LENGTH(LABELS); i++)
    if (!strcmp(LABELS[i], name)) return true;
  return false;
}

bool binder_is_given_column(const Binder *binder, const char *name) {
  return is_label(name) || metric_find(name) || (job_goal_count(binder->job) && !strcmp(name, ROUND_COLUMN));
}

Suggestion binder_suggest(const Binder *binder, const char *name, NameUse use) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < binder->inputs->workloads.count; i++)
    mix_offer_names(&binder->inputs->workloads.items[i], &suggestion);
  for (size_t i = 0; use == MEANT_AS_COLUMN && i < metric_count; i++) suggestion_offer(&suggestion, metrics[i].name);
  for (size_t i = 0; i < binder->variables->count; i++)
    if (strcmp(binder->variables->items[i].name.text, name) != 0)
      suggestion_offer(&suggestion, binder->variables->items[i].name.text);
  for (size_t i = 0; use != MEANT_AS_PARAMETER && i < LENGTH(LABELS); i++) suggestion_offer(&suggestion, LABELS[i]);
  if (binder->in_where) suggestion_offer(&suggestion, "area_mm2");
  return suggestion;
}

bool binder_fail_unknown(const Binder *binder, const char *name, NameUse use, Error *error) {
  Suggestion suggestion = binder_suggest(binder, name, use);
  error_format(error, "unknown %s '%.100s'", use == MEANT_AS_COLUMN ? "column" : "parameter", name);
  if (!error_suggest(error, &suggestion))
    error_append(error, "; see 'warpfarm list params' for the machine's, and 'warpfarm show KERNEL' for a kernel's");
  if (binder->inputs->has_cuda) error_append(error, " (a macro of a .cu file is named in its 'defines', or with -D)");
  return false;
}

// The workloads must agree on the parameter's kind, as one column holds them all.
static bool bind_workloads(const Binder *binder, Variable *variable, Error *error) {
  Arena *arena = binder->job->arena;
  variable->bindings = arena_alloc(arena, binder->inputs->workloads.count, sizeof(Binding));
  for (size_t i = 0; i < binder->inputs->workloads.count; i++) {
    const Mix *mix = &binder->inputs->workloads.items[i];
    Binding binding = mix_bind(mix, variable->name.text);
    variable->bindings[i] = binding;
    if (binding_kind(binding) == VALUE_MISSING) continue;
    if (variable->kind != VALUE_MISSING && variable->kind != binding_kind(binding))
      return error_set(error,
                       "'%s' is another kind of value in '%s' than in the workloads before it; run them as "
                       "separate jobs",
                       variable->name.text, mix->name);
    variable->kind = binding_kind(binding);
    if (binding.kernel && !binding.kernel->is_macro && !variable_note(arena, variable, binding.kernel->fallback, error))
      return false;
  }
  return true;
}

static bool check_name(const char *name, Error *error) {
  if (!strcmp(name, "arch") || !strcmp(name, "workload"))
    return error_set(error, "'%s' is no parameter; give it with --%s, the job's own key, or a column of points", name,
                     name);
  if (is_label(name)) return error_set(error, "'%s' is a label of the rows, not a parameter", name);
  return !metric_find(name) || error_set(error, "'%s' is a metric, which a run measures, not a parameter", name);
}

Variable *binder_add(Binder *binder, Mention name, Origin origin, Error *error) {
  Variables *variables = binder->variables;
  Variable variable = {.name = name, .origin = origin, .param = machine_find_param(name.text)};
  if (variables->count == VARIABLE_LIMIT) {
    error_format(error, "a job may name at most %d parameters", VARIABLE_LIMIT);
    return NULL;
  }
  for (const char *const *word = variable.param ? variable.param->words : NULL; word && *word; word++)
    words_add(binder->job->arena, &variable.words, *word);
  if (!check_name(name.text, error) || !bind_workloads(binder, &variable, error)) return NULL;
  variable.is_free = variable.kind == VALUE_MISSING;
  variables->items[variables->count] = variable;
  return &variables->items[variables->count++];
}

Variable *binder_require(Binder *binder, Mention name, NameUse use, Error *error) {
  Variable *variable = variables_find(binder->variables, name.text);
  if (variable) return variable;
  variable = binder_add(binder, name, ORIGIN_NONE, error);
  if (variable && variable->is_free && !binder_fail_unknown(binder, name.text, use, error)) return NULL;
  return variable;
}

bool binder_admit(const Binder *binder, Variable *variable, Value value, const uint32_t *only, Error *error) {
  const Inputs *inputs = binder->inputs;
  size_t end = only ? *only + 1 : inputs->workloads.count;
  value = variable_convert(variable, value);
  for (size_t i = only ? *only : 0; i < end; i++) {
    Binding binding = variable->bindings[i];
    if (binding_kind(binding) != VALUE_MISSING && !mix_check(&inputs->workloads.items[i], binding, value, error))
      return false;
  }
  return variable_note(binder->job->arena, variable, value, error);
}

// A range holds only good values if its first three and its last are good. Two show that the step suits a parameter
// that takes multiples, and three that it cannot suit one that takes powers of two.
static bool admit_values(const Binder *binder, Variable *variable, const Values *values, Error *error) {
  for (size_t i = 0; i < values->runs.count; i++) {
    const ValueRun *run = &values->runs.items[i];
    const uint64_t offsets[] = {0, 1, 2, run->count - 1};
    for (size_t j = 0; j < LENGTH(offsets) && j < run->count; j++)
      if (!binder_admit(binder, variable, values_at(values, run->before + offsets[j]), NULL, error)) return false;
  }
  return true;
}

static bool bind_setting(Binder *binder, const Setting *setting, Error *error) {
  Variable *variable = variables_find(binder->variables, setting->name.text);
  if (variable && setting->origin != ORIGIN_SET)
    return error_set(error, "'%s' is also a column of the points in %s", setting->name.text,
                     binder->job->points_place.file);
  if (!variable && !(variable = binder_add(binder, setting->name, setting->origin, error))) return false;
  if (setting->origin == ORIGIN_SET) variable->fixed = values_at(&setting->values, 0);
  if (setting->origin == ORIGIN_SWEEP) variable->axis = &setting->values;
  return admit_values(binder, variable, &setting->values, error);
}

// Fixed values go by name, so that the order of flags does not make another job.
static int compare_settings(const void *first, const void *second) {
  const Setting *a = *(const Setting *const *)first;
  const Setting *b = *(const Setting *const *)second;
  if ((a->origin == ORIGIN_SET) != (b->origin == ORIGIN_SET)) return a->origin == ORIGIN_SET ? 1 : -1;
  if (a->origin != b->origin) return a->origin == ORIGIN_SWEEP ? -1 : 1;
  return a->origin == ORIGIN_SET ? strcmp(a->name.text, b->name.text) : (a > b) - (a < b);
}

bool bind_settings(Binder *binder, Error *error) {
  const Job *job = binder->job;
  const Setting **order = arena_alloc(job->arena, job->settings.count, sizeof *order);
  for (size_t i = 0; i < job->settings.count; i++) order[i] = &job->settings.items[i];
  qsort(order, job->settings.count, sizeof *order, compare_settings);
  for (size_t i = 0; i < job->settings.count; i++)
    if (!bind_setting(binder, order[i], error)) return error_from(error, order[i]->name.place);
  return true;
}

static bool bind_printed(Binder *binder, Error *error) {
  const Job *job = binder->job;
  for (size_t i = 0; i < job->print.count; i++) {
    Mention name = job->print.items[i];
    if (!strcmp(name.text, "design") && !table_find(&job->points.table, name.text))
      return error_in(error, name.place, "there is no column 'design' in the points");
    if (!binder_is_given_column(binder, name.text) && !binder_require(binder, name, MEANT_AS_COLUMN, error))
      return error_from(error, name.place);
  }
  return true;
}

bool variables_bind(const Job *job, Inputs *inputs, Variables *variables, Error *error) {
  *variables = (Variables){.items = arena_alloc(job->arena, VARIABLE_LIMIT, sizeof(Variable))};
  Binder binder = {.job = job, .inputs = inputs, .variables = variables};
  return bind_points(&binder, error) && bind_settings(&binder, error) && bind_formulas(&binder, error) &&
         bind_printed(&binder, error);
}
