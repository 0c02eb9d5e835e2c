#include "driver/job/space/survey.h"

#include "driver/job/space/candidates.h"
#include "driver/process/launcher.h"
#include "sim/base/bits.h"
#include "sim/machine/area.h"
#include <inttypes.h>

enum { GROUP_WORDS = 16, GROUP_BITS = 64 * GROUP_WORDS }; // of the bitmap, for each running count

enum { LONG_SURVEY = 15000000 }; // candidates that take seconds, after which a silent run looks hung

uint64_t survey_candidate(const Space *space, uint64_t number) {
  if (!space->kept) return number;
  size_t group = last_not_above(space->kept_before, divide_up(space->candidates, GROUP_BITS), number);
  size_t word = group * GROUP_WORDS;
  uint64_t skip = number - space->kept_before[group];
  while (skip >= count_bits(space->kept[word])) skip -= count_bits(space->kept[word++]);
  uint64_t bits = space->kept[word];
  while (skip--) bits &= bits - 1;
  return 64 * word + lowest_bit(bits);
}

bool survey_test_where(const Space *space, SpacePoint *point, bool *keep, Error *error) {
  Value verdict;
  point->values[VARIABLE_AREA] = space->variables.reads_area && point->in_range
                                     ? value_of_real(area_mm2(&point->point.machine))
                                     : (Value){.kind = VALUE_MISSING};
  if (expr_evaluate(space->variables.where, point->values, &verdict, error)) {
    *keep = value_as_real(verdict) != 0;
    if (verdict.kind != VALUE_WORD) return true;
    error_format(error, "the condition gives a word");
  }
  error_append(error, " (at ");
  space_describe(space, point, error);
  error_append(error, ")");
  return error_from(error, space->job->where.place);
}

static bool note_derived(Space *space, const SpacePoint *point, Error *error) {
  for (size_t i = 0; i < space->variables.count; i++) {
    Variable *variable = &space->variables.items[i];
    if (variable->formula && !variable_note(space->job->arena, variable, point->values[i], error))
      return error_from(error, variable->name.place);
  }
  return true;
}

static bool affects_formulas(const Space *space, const Variable *variable) {
  return variable->is_in_formula || (variable->param && space->variables.reads_area);
}

// Along an axis that no formula reads, the outcome repeats. Gives the number of candidates from this one on that are
// each like the one `distance` before.
static uint64_t count_repeats(const Space *space, uint64_t candidate, uint64_t *distance) {
  SpacePoint point;
  uint64_t draw = candidates_locate(space, candidate, &point);
  uint64_t stride = 1;
  for (size_t i = space->variables.count; i-- && stride <= draw;) {
    const Variable *variable = &space->variables.items[i];
    if (!variable->axis || !variable_applies(variable, point.workload)) continue;
    uint64_t period = stride * variable->axis->count;
    *distance = stride;
    if (!affects_formulas(space, variable) && draw % period >= stride) return period - draw % period;
    stride = period;
  }
  return 0;
}

static void repeat_bits(uint64_t *bits, uint64_t first, uint64_t count, uint64_t distance) {
  for (uint64_t to = first, end = first + count; to < end;) {
    uint64_t from = to - distance;
    uint64_t length = min64(min64(distance, end - to), 64 - max64(from % 64, to % 64));
    bits[to / 64] |= (bits[from / 64] >> from % 64 & UINT64_MAX >> (64 - length)) << to % 64;
    to += length;
    if (distance < 64 && to - first >= 2 * distance) distance *= 2; // what is done repeats as well
  }
}

static bool visit(Space *space, uint64_t candidate, Error *error) {
  SpacePoint point;
  bool keep = true;
  candidates_point(space, candidate, &point);
  if (space->kept) {
    if (!survey_test_where(space, &point, &keep, error)) return false;
    space->kept[candidate / 64] |= (uint64_t)keep << candidate % 64;
  }
  return !keep || note_derived(space, &point, error);
}

static bool count_kept(Space *space, Error *error) {
  size_t groups = divide_up(space->candidates, GROUP_BITS);
  space->kept_before = arena_alloc(space->job->arena, groups, sizeof(uint64_t));
  space->count = 0;
  for (size_t word = 0; word < groups * GROUP_WORDS; word++) {
    if (word % GROUP_WORDS == 0) space->kept_before[word / GROUP_WORDS] = space->count;
    space->count += count_bits(space->kept[word]);
  }
  return space->count ||
         error_in(error, space->job->where.place, "'where' drops all %" PRIu64 " points", space->candidates);
}

static bool has_formulas(const Variables *variables) {
  for (size_t i = 0; i < variables->count; i++)
    if (variables->items[i].formula) return true;
  return variables->where;
}

bool survey_run(Space *space, Error *error) {
  if (!has_formulas(&space->variables)) return true;
  if (space->variables.where)
    space->kept = arena_alloc(space->job->arena, round_up(space->candidates, GROUP_BITS) / 64, sizeof(uint64_t));
  uint64_t visits = 0;
  for (uint64_t candidate = 0; candidate < space->candidates;) {
    uint64_t distance = 0;
    uint64_t repeats = space->method ? 0 : count_repeats(space, candidate, &distance);
    if (repeats) {
      if (space->kept) repeat_bits(space->kept, candidate, repeats, distance);
      candidate += repeats;
      continue;
    }
    if (!visit(space, candidate++, error)) return false;
    if (++visits == LONG_SURVEY && launcher_is_first())
      fprintf(stderr, "working out 'derive' and 'where' for %" PRIu64 " points first\n", space->candidates);
  }
  return !space->kept || count_kept(space, error);
}
