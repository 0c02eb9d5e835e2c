#include "driver/farm/fit/varied.h"

#include "analysis/model/portable.h"
#include "sim/base/bits.h"
#include <assert.h>
#include <math.h>
#include <stdlib.h>

typedef enum { KIND_TIME, KIND_RATE, KIND_LANES, KIND_CLOCK, KIND_ENERGY, KIND_LAUNCH } Kind;

static const struct {
  int slower;
  double factor; // by which its range reaches to either side of the base
  double spread;
} KINDS[] = {[KIND_TIME] = {1, 8, 0.4},   [KIND_RATE] = {-1, 8, 0.4},  [KIND_LANES] = {-1, 32, 0.7},
             [KIND_CLOCK] = {-1, 2, 0.2}, [KIND_ENERGY] = {1, 8, 0.4}, [KIND_LAUNCH] = {1, 0, 0.6}};

// The costs of entry. Who names a parameter expects it to move.
static const double NAMED = -2, LIKELY = 1, UNLIKELY = 3;
// In a short table, an odd number of lanes can stand in for a latency. It then throttles kernels that the unit bounds.
static const double ODD_LANES_COST = 4;
static const double LAUNCH_RANGE = 100000, LAUNCH_SHIFT = 3000; // cycles
static const double SHIFT_SHARE = 0.05;                         // of a range that starts at 0

typedef struct {
  const char *name;
  Kind kind;
  Use use;
  const double *entry_cost;
} Default;

static const Default DEFAULTS[] = {
#define VARY(name, kind, use, likelihood) {#name, KIND_##kind, USE_##use, &(likelihood)},
#include "driver/farm/fit/defaults.def"
#undef VARY
};

Uses varied_find_uses(const Outcome *outcome) {
  const Result *r = &outcome->result;
  bool is_trace = !outcome->point->mix->apps->workload->text;
  Uses uses = 0;
#define USE(name, test) uses |= (Uses)((test) != 0) << USE_##name;
#include "driver/farm/fit/uses.def"
#undef USE
  return uses;
}

static double base_value(const Measured *measured, const Param *param) {
  return value_as_real(machine_get(&measured->space.inputs.archs.items->machine, param));
}

// A width that is a power of two in one GPU is probably one in the next.
static bool is_binary(const Varied *varied) {
  const Param *param = varied->param;
  return param->kind == VALUE_INTEGER && (!strcmp(param->unit, "lanes") || !strcmp(param->unit, "bytes")) &&
         count_bits((uint64_t)varied->base) == 1;
}

static void add(VariedSet *set, Varied varied, double shift, double spread, double entry_cost) {
  assert(set->count < UNKNOWN_LIMIT);
  set->items[set->count] = varied;
  set->unknowns[set->count++] =
      (Unknown){.low = portable_log(varied.low + shift),
                .high = portable_log(varied.high + shift),
                .home = portable_log(fmax(varied.low, fmin(varied.high, varied.base)) + shift),
                .spread = spread,
                .entry_cost = entry_cost,
                .shift = shift,
                .is_whole = varied.param->kind == VALUE_INTEGER,
                .is_binary = shift == 0 && is_binary(&varied)};
}

static bool measures_unit(const Measured *measured, const char *unit) {
  for (size_t i = 0; i < measured->metrics.count; i++)
    if (!strcmp(measured->metrics.items[i]->unit, unit)) return true;
  return false;
}

static double four_digits(double value) {
  char text[VALUE_TEXT_SIZE];
  snprintf(text, sizeof text, "%.4g", value);
  return strtod(text, NULL);
}

// A base of 0 means that the machine lacks the mechanism.
static void add_default(const Default *row, const Measured *measured, const Origins *origins, VariedSet *set) {
  const Param *param = machine_find_param(row->name);
  Varied varied = {param, row->use, KINDS[row->kind].slower, .base = base_value(measured, param)};
  bool is_launch = row->kind == KIND_LAUNCH, is_whole = param->kind == VALUE_INTEGER;
  if (origins_is_device(origins, param) || (varied.base == 0 && !is_launch)) return;
  if (row->kind == KIND_CLOCK && !measures_unit(measured, "us")) return;
  if (row->kind == KIND_ENERGY && !measures_unit(measured, "W") && !measures_unit(measured, "uJ")) return;
  double low = is_launch ? 0 : varied.base / KINDS[row->kind].factor;
  double high = is_launch ? varied.base + LAUNCH_RANGE : varied.base * KINDS[row->kind].factor;
  varied.low = fmax(param->least, is_whole ? ceil(low) : four_digits(low));
  varied.high = fmin(param->most, is_whole ? high : four_digits(high));
  add(set, varied, is_launch ? LAUNCH_SHIFT : 0, KINDS[row->kind].spread, *row->entry_cost);
}

static bool find_numeric_param(const char *name, const Param **param, Error *error) {
  if ((*param = machine_find_param(name)))
    return (*param)->kind != VALUE_WORD || error_set(error, "%s is a word, and only numbers are fitted", name);
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < machine_param_count; i++) suggestion_offer(&suggestion, machine_params[i].name);
  error_format(error, "'%.100s' is no parameter of the machine", name);
  if (!error_suggest(error, &suggestion)) error_append(error, "; see 'warpfarm list params'");
  return false;
}

static bool parse_bound(const Param *param, const char *text, double *bound, Error *error) {
  Value value;
  if (!machine_parse(param, text, &value, error)) return false;
  *bound = value_as_real(value);
  return true;
}

static bool parse_range(Arena *arena, const char *flag, Varied *varied, Error *error) {
  const char *equals = strchr(flag, '='), *dots = equals ? strstr(equals, "..") : NULL;
  if (!dots) return error_set(error, "write NAME=LOW..HIGH, such as l2_latency=150..400");
  const char *name = arena_printf(arena, "%.*s", (int)(equals - flag), flag);
  const char *low = arena_printf(arena, "%.*s", (int)(dots - equals - 1), equals + 1);
  if (!find_numeric_param(name, &varied->param, error) || !parse_bound(varied->param, low, &varied->low, error) ||
      !parse_bound(varied->param, dots + 2, &varied->high, error))
    return false;
  return varied->low * (1 + 1e-9) < varied->high || error_set(error, "the range must rise from LOW to HIGH");
}

static bool add_named(Arena *arena, const char *flag, const Measured *measured, VariedSet *set, Error *error) {
  Varied varied = {.use = USE_ANYTHING, .is_named = true};
  if (!parse_range(arena, flag, &varied, error)) return false;
  for (size_t i = 0; i < set->count; i++)
    if (set->items[i].param == varied.param) return error_set(error, "%s is varied twice", varied.param->name);
  for (const Default *row = DEFAULTS; row < DEFAULTS + LENGTH(DEFAULTS); row++) {
    if (strcmp(row->name, varied.param->name) != 0 || base_value(measured, varied.param) == 0 || varied.low == 0)
      continue;
    varied.use = row->use;
    varied.slower = KINDS[row->kind].slower;
  }
  varied.base = base_value(measured, varied.param);
  double shift = varied.low > 0 ? 0 : SHIFT_SHARE * varied.high;
  double width = portable_log((varied.high + shift) / (varied.low + shift));
  add(set, varied, shift, fmax(width / 2, KINDS[KIND_TIME].spread), NAMED);
  return true;
}

bool varied_choose(Arena *arena, Texts flags, const Measured *measured, const Origins *origins, VariedSet *set,
                   Error *error) {
  *set = (VariedSet){.items = arena_alloc(arena, machine_param_count, sizeof(Varied)),
                     .unknowns = arena_alloc(arena, machine_param_count, sizeof(Unknown))};
  for (size_t i = 0; i < flags.count; i++)
    if (!add_named(arena, flags.items[i], measured, set, error))
      return error_set(error, "--vary %.200s: %s", flags.items[i], error->message);
  for (size_t i = 0; !flags.count && i < LENGTH(DEFAULTS); i++) add_default(&DEFAULTS[i], measured, origins, set);
  for (size_t i = 0; measured_is_short(measured) && i < set->count; i++)
    if (!strcmp(set->items[i].param->unit, "lanes")) set->unknowns[i].odd_cost = ODD_LANES_COST;
  return true;
}

double varied_value(const VariedSet *set, size_t index, double position) {
  const Varied *varied = &set->items[index];
  const Unknown *unknown = &set->unknowns[index];
  double value = position == unknown->home ? varied->base : four_digits(portable_exp(position) - unknown->shift);
  if (unknown->is_whole) value = round(portable_exp(position) - unknown->shift);
  if (position <= unknown->low || value < varied->low) return varied->low;
  if (position >= unknown->high || value > varied->high) return varied->high;
  Error unused; // both bounds pass the check, so the search ends
  for (int away = 0;; away = away > 0 ? -away : 1 - away)
    if (machine_check(varied->param, value_of_real(value + away), &unused)) return value + away;
}

double varied_position(const VariedSet *set, size_t index, double value) {
  return portable_log(value + set->unknowns[index].shift);
}
