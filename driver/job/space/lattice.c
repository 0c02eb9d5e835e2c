// A lattice is too large to survey. So `where` is tried on shuffled designs until there are enough for the budget, and
// what a derived column can hold is read from its formula.
#include "driver/job/space/lattice.h"

#include "analysis/query/seeds.h"
#include "driver/job/space/candidates.h"
#include "driver/job/space/sample.h"
#include "driver/job/space/survey.h"
#include "sim/base/bits.h"
#include <inttypes.h>
#include <stdlib.h>

enum { SORTED_LIMIT = 1 << 16, LEAST_TRIES = 5000000, TRIES_PER_DESIGN = 100, LEVEL_LIMIT = 1 << 26 };

Value lattice_value(const Dimension *axis, uint64_t level) {
  return values_at(axis->variable->axis, axis->order ? axis->order[level] : level);
}

static int by_value(const void *left, const void *right, void *values) {
  return value_compare(values_at(values, *(const uint32_t *)left), values_at(values, *(const uint32_t *)right));
}

// A value that is written twice is one level.
static Dimension axis_dimension(Arena *arena, const Variable *variable) {
  Values values = *variable->axis;
  Dimension axis = {.variable = variable, .count = values.count};
  if (values.count > SORTED_LIMIT) return axis;
  axis.order = arena_alloc(arena, values.count, sizeof *axis.order);
  for (uint32_t i = 0; i < values.count; i++) axis.order[i] = i;
  qsort_r(axis.order, values.count, sizeof *axis.order, by_value, &values);
  axis.count = 1;
  for (size_t i = 1; i < values.count; i++)
    if (by_value(&axis.order[i], &axis.order[axis.count - 1], &values)) axis.order[axis.count++] = axis.order[i];
  return axis;
}

static void add_dimension(Arena *arena, Lattice *lattice, Dimension dimension) {
  if (dimension.count < 2) return;
  *VECTOR_ADD(arena, lattice->dimensions, 1) = dimension;
  lattice->size *= (double)dimension.count;
}

static void find_dimensions(const Space *space, Lattice *lattice) {
  Arena *arena = space->job->arena;
  lattice->size = 1;
  if (!space->inputs.row_archs)
    add_dimension(arena, lattice, (Dimension){.is_archs = true, .count = space->inputs.archs.count});
  add_dimension(arena, lattice, (Dimension){.count = space->job->points.table.row_count});
  for (size_t i = 0; i < space->variables.count; i++)
    if (space->variables.items[i].axis)
      add_dimension(arena, lattice, axis_dimension(arena, &space->variables.items[i]));
}

void lattice_point(const Space *space, const uint64_t *design, uint32_t workload, SpacePoint *point) {
  const Dimension *dimension = space->lattice->dimensions.items;
  const Dimension *end = dimension + space->lattice->dimensions.count;
  point->workload = workload;
  point->arch = 0;
  point->row = 0;
  for (; dimension < end && !dimension->variable; dimension++, design++)
    if (dimension->is_archs)
      point->arch = (uint32_t)*design;
    else
      point->row = *design;
  if (space->inputs.row_archs) point->arch = space->inputs.row_archs[point->row];
  candidates_begin_point(space, point);
  for (size_t i = 0; i < space->variables.count; i++) {
    const Variable *variable = &space->variables.items[i];
    if (!variable->axis) continue;
    bool varies = dimension < end && dimension->variable == variable;
    Value value = varies ? lattice_value(dimension++, *design++) : values_at(variable->axis, 0);
    if (variable_applies(variable, workload)) point->values[i] = variable_convert(variable, value);
  }
  candidates_end_point(space, point);
}

// The first dimensions, as far as their combinations fit in one number, are shuffled. So no design comes twice.
bool lattice_draw(const Space *space, uint64_t index, uint64_t *design) {
  const Dimension *dimensions = space->lattice->dimensions.items;
  size_t width = space->lattice->dimensions.count;
  uint64_t seed = space->job->search.seed;
  uint64_t size = 1;
  size_t shuffled = 0;
  while (shuffled < width && dimensions[shuffled].count <= VALUES_LIMIT / size) size *= dimensions[shuffled++].count;
  if (index >= size && shuffled == width) return false;
  uint64_t rest = sample_shuffle(index % size, size, seed);
  for (size_t i = 0; i < width; i++) {
    design[i] = (i < shuffled ? rest : mix64(mix64(mix64(seed) + index) + i)) % dimensions[i].count;
    rest /= dimensions[i].count;
  }
  return true;
}

bool lattice_keeps(const Space *space, const uint64_t *design, bool *keep, Error *error) {
  SpacePoint point;
  *keep = true;
  for (uint32_t i = 0; space->variables.where && *keep && i < space->inputs.workloads.count; i++) {
    lattice_point(space, design, i, &point);
    if (!survey_test_where(space, &point, keep, error)) return *keep = false;
  }
  return true;
}

static bool draw_designs(Space *space, Error *error) {
  const Job *job = space->job;
  Lattice *lattice = space->lattice;
  uint64_t budget = job->search.budget;
  uint64_t tries = 0;
  for (bool keep; lattice->count < budget && lattice_draw(space, tries, lattice_design(lattice, lattice->count));
       tries++) {
    if (tries == LEAST_TRIES + TRIES_PER_DESIGN * budget)
      return error_in(
          error, job->where.place,
          "'where' keeps only %" PRIu64 " of %" PRIu64
          " random designs, too few to search among; shorten the axes, or move the condition to 'subject_to'",
          lattice->count, tries);
    if (!lattice_keeps(space, lattice_design(lattice, lattice->count), &keep, error)) return false;
    lattice->count += keep;
  }
  if (!lattice->count) return error_in(error, job->where.place, "'where' drops all %" PRIu64 " designs", tries);
  if (lattice->count < budget)
    words_add(job->arena, &space->inputs.warnings,
              arena_printf(job->arena, "%s:%zu: the budget is %" PRIu64 " designs, so all %" PRIu64 " of the sweep run",
                           job->search.place.file, job->search.place.line, budget, lattice->count));
  return true;
}

static bool may_be_real(const Variables *variables, const Expr *expr) {
  switch (expr->op) {
  case EXPR_VALUE: return expr->value.kind == VALUE_REAL;
  case EXPR_VARIABLE: return variables->items[expr->variable].kind == VALUE_REAL;
  case EXPR_SQRT:
  case EXPR_LOG2:
  case EXPR_POW: return true;
  case EXPR_CEIL:
  case EXPR_FLOOR:
  case EXPR_AND:
  case EXPR_OR:
  case EXPR_NOT: return false;
  default: break;
  }
  for (size_t i = expr->op == EXPR_SELECT; !expr_is_comparison(expr->op) && i < LENGTH(expr->arguments); i++)
    if (expr->arguments[i] && may_be_real(variables, expr->arguments[i])) return true;
  return false;
}

// Notes each word that the formula can give, or else a negative number of the widest kind that it can.
static bool note_outcomes(Space *space, Variable *variable, const Expr *expr, Error *error) {
  Arena *arena = space->job->arena;
  const Variable *read = expr->op == EXPR_VARIABLE ? &space->variables.items[expr->variable] : NULL;
  if (expr->op == EXPR_SELECT)
    return note_outcomes(space, variable, expr->arguments[1], error) &&
           note_outcomes(space, variable, expr->arguments[2], error);
  if (expr->op == EXPR_VALUE) return variable_note(arena, variable, expr->value, error);
  if (!read || read->kind != VALUE_WORD)
    return variable_note(arena, variable,
                         may_be_real(&space->variables, expr) ? value_of_real(-1) : value_of_integer(-1), error);
  for (size_t i = 0; i < read->words.list.count; i++)
    if (!variable_note(arena, variable, value_of_word(read->words.list.items[i]), error)) return false;
  return true;
}

static bool check_job(Space *space, Error *error) {
  const Job *job = space->job;
  const Variable *round = variables_find(&space->variables, ROUND_COLUMN);
  const Variable *seeds = variables_find(&space->variables, SEED_COLUMN);
  size_t width = space->lattice->dimensions.count;
  if (round)
    return error_in(error, job->search.place,
                    "a search has its own column '" ROUND_COLUMN "', so give that parameter another name");
  if (seeds && seeds->axis && seeds->axis->count > 1)
    return error_in(error, seeds->name.place,
                    "a search over " SEED_COLUMN
                    " would only pick the luckiest; sweep that afterwards, on the best designs");
  if (space->inputs.row_workloads)
    return error_in(error, job->points_place,
                    "a search runs each design on every workload, so its points cannot name one");
  if (!width)
    return error_in(error, job->search.place,
                    "there is nothing to search among; list each parameter's values under 'sweep'");
  if (job->search.budget * width > LEVEL_LIMIT)
    return error_in(error, job->search.place, "with %zu axes, the budget may be at most %zu designs", width,
                    LEVEL_LIMIT / width);
  if (job->search.budget * space->inputs.workloads.count > SPACE_LIMIT)
    return error_in(error, job->search.place, "the budget times the workloads is more than 10^9 points");
  for (Variable *variable = space->variables.items; variable < space->variables.items + space->variables.count;
       variable++)
    if (variable->formula && !note_outcomes(space, variable, variable->formula, error))
      return error_from(error, variable->name.place);
  return true;
}

bool lattice_build(Space *space, Error *error) {
  const Job *job = space->job;
  Lattice *lattice = space->lattice = arena_alloc(job->arena, 1, sizeof *lattice);
  find_dimensions(space, lattice);
  if (!check_job(space, error)) return false;
  lattice->levels = arena_alloc(job->arena, job->search.budget * lattice->dimensions.count, sizeof *lattice->levels);
  lattice->rounds = arena_alloc(job->arena, job->search.budget, sizeof *lattice->rounds);
  if (!draw_designs(space, error)) return false;
  space->count = space->candidates = lattice->count * space->inputs.workloads.count;
  return true;
}
