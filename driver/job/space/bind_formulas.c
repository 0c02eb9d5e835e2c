// Parses the formulas of `derive` and `where`, and refuses the free variables that none of them reads.
// The formulas of a search read a point's row, so here they only give each parameter that they name a column.
#include "driver/job/space/binder.h"

#include <string.h>

static int32_t look_up(void *context, const char *name, Error *error) {
  Binder *binder = context;
  if (binder->in_where && !strcmp(name, "area_mm2")) {
    binder->variables->reads_area = true;
    return VARIABLE_AREA;
  }
  Variable *variable = binder_require(binder, (Mention){arena_printf(binder->job->arena, "%s", name), binder->place},
                                      MEANT_AS_PARAMETER, error);
  if (!variable) return -1;
  if (variable->is_free && variable->origin == ORIGIN_DERIVE && !variable->formula) {
    error_format(error, "'%s' is read before it is derived", name);
    return -1;
  }
  variable->is_in_formula = true;
  variable->is_read |= !binder->in_where || variable->origin == ORIGIN_DERIVE;
  return (int32_t)(variable - binder->variables->items);
}

static bool parse(Binder *binder, Mention formula, const Expr **expr, Error *error) {
  const char *rest = formula.text;
  binder->place = formula.place;
  *expr = expr_parse(binder->job->arena, &rest, look_up, binder, error);
  if (!*expr) return error_from(error, formula.place);
  rest += strspn(rest, " \t\n");
  return !*rest || error_in(error, formula.place, "unexpected '%.40s' in '%.200s'%s", rest, formula.text,
                            *rest == '=' ? "; compare with ==" : "");
}

static bool parse_formulas(Binder *binder, Error *error) {
  const Job *job = binder->job;
  for (size_t i = 0; i < job->settings.count; i++) {
    const Setting *setting = &job->settings.items[i];
    if (setting->formula && !parse(binder, (Mention){setting->formula, setting->name.place},
                                   &variables_find(binder->variables, setting->name.text)->formula, error))
      return false;
  }
  binder->in_where = true;
  return !job->where.text || parse(binder, job->where, &binder->variables->where, error);
}

static int32_t require_column(void *context, const char *name, Error *error) {
  Binder *binder = context;
  if (binder_is_given_column(binder, name)) return 0;
  Mention mention = {arena_printf(binder->job->arena, "%s", name), binder->place};
  Variable *variable = binder_require(binder, mention, MEANT_AS_COLUMN, error);
  if (variable) variable->is_read = true;
  return variable ? 0 : -1;
}

static bool require_columns(Binder *binder, Mentions formulas, Error *error) {
  binder->in_where = false;
  for (size_t i = 0; i < formulas.count; i++) {
    const char *text = formulas.items[i].text;
    binder->place = formulas.items[i].place;
    if (!expr_parse(binder->job->arena, &text, require_column, binder, error)) return error_from(error, binder->place);
  }
  return true;
}

// The variable is no typo, though the formula that read it is gone.
static int32_t excuse(void *context, const char *name, Error *error) {
  (void)error;
  const Binder *binder = context;
  Variable *variable = variables_find(binder->variables, name);
  if (!variable || !variable->is_free || variable->is_read) return 0;
  variable->is_read = true;
  Arena *arena = binder->job->arena;
  words_add(arena, &binder->inputs->warnings,
            arena_printf(arena, "no formula of 'derive' reads '%s' now that --set has replaced one", name));
  return 0;
}

static bool check_free_variables(Binder *binder, Error *error) {
  binder->in_where = false;
  if (binder->job->supplied) return true; // it was checked when it ran, with the formulas that flags replaced
  for (size_t i = 0; i < binder->job->overridden.count; i++) {
    Setting old = binder->job->overridden.items[i];
    Error ignored;
    excuse(binder, old.name.text, &ignored);
    expr_parse(binder->job->arena, &old.formula, excuse, binder, &ignored);
  }
  for (size_t i = 0; i < binder->variables->count; i++) {
    const Variable *variable = &binder->variables->items[i];
    if (!variable->is_free || variable->is_read) continue;
    binder_fail_unknown(binder, variable->name.text, variable->cells ? MEANT_AS_HEADING : MEANT_AS_PARAMETER, error);
    return error_from(error, variable->name.place);
  }
  return true;
}

bool bind_formulas(Binder *binder, Error *error) {
  const JobSearch *search = &binder->job->search;
  return parse_formulas(binder, error) && require_columns(binder, search->min, error) &&
         require_columns(binder, search->max, error) && require_columns(binder, search->subject_to, error) &&
         check_free_variables(binder, error);
}
