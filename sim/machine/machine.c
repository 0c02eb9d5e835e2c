// Turns the rows of params.def into a table that can be searched by name, and guards the way into a Machine.
// Every value passes through machine_check, so the engine may rely on each field being of its kind and in its range.
#include "sim/machine/machine.h"

#include "sim/base/bits.h"
#include "sim/kernel/kernel.h"
#include <assert.h>
#include <math.h>
#include <string.h>

static const char *const policy_words[] = {
#define POLICY(name, pick, issued) #name,
#include "sim/machine/policies.def"
#undef POLICY
    NULL};
static const char *const replacement_words[] = {"native",
#define REPLACEMENT(name, worth) #name,
#include "sim/machine/replacements.def"
#undef REPLACEMENT
                                                NULL};
static const char *const pairing_words[] = {"any", "units", NULL};
static const char *const bank_mapping_words[] = {"modulo", "skip_bit1", NULL};
static const char *const binding_words[] = {"round_robin", "shuffled", "none", NULL};
static const char *const lender_words[] = {"none", "fp32", "int", NULL};

const Param machine_params[] = {
#define INTEGER(name, least, most, fallback, unit, ...)                                                                \
  {#name, unit, VALUE_INTEGER, least, most, fallback, NULL, offsetof(Machine, name), .description = __VA_ARGS__},
#define REAL(name, least, most, fallback, unit, ...)                                                                   \
  {#name, unit, VALUE_REAL, least, most, fallback, NULL, offsetof(Machine, name), .description = __VA_ARGS__},
#define WORD(name, words, fallback, ...)                                                                               \
  {#name,                                                                                                              \
   "",                                                                                                                 \
   VALUE_WORD,                                                                                                         \
   0,                                                                                                                  \
   (double)LENGTH(words) - 2,                                                                                          \
   fallback,                                                                                                           \
   words,                                                                                                              \
   offsetof(Machine, name),                                                                                            \
   .description = __VA_ARGS__},
#include "sim/machine/params.def"
#undef INTEGER
#undef REAL
#undef WORD
};
const size_t machine_param_count = LENGTH(machine_params);

const Param *machine_find_param(const char *name) {
  for (size_t i = 0; i < machine_param_count; i++)
    if (!strcmp(machine_params[i].name, name)) return &machine_params[i];
  return NULL;
}

// Every range lies within what a double holds exactly, so one type carries integers, reals and a word's index.
static void store(Machine *machine, const Param *param, double number) {
  void *field = (char *)machine + param->offset;
  if (param->kind == VALUE_REAL)
    *(double *)field = number;
  else
    *(int64_t *)field = (int64_t)number;
}

Machine machine_defaults(void) {
  Machine machine = {0};
  for (size_t i = 0; i < machine_param_count; i++) store(&machine, &machine_params[i], machine_params[i].fallback);
  return machine;
}

static Value value_of(const Param *param, double number) {
  if (param->kind == VALUE_REAL) return (Value){VALUE_REAL, .real = number};
  if (param->kind == VALUE_WORD) return (Value){VALUE_WORD, .word = param->words[(size_t)number]};
  return (Value){VALUE_INTEGER, .integer = (int64_t)number};
}

Value machine_get(const Machine *machine, const Param *param) {
  const void *field = (const char *)machine + param->offset;
  return value_of(param, param->kind == VALUE_REAL ? *(const double *)field : (double)*(const int64_t *)field);
}

static void append_found(Error *error, Value value) {
  if (value.kind == VALUE_MISSING || (value.kind == VALUE_WORD && !*value.word))
    error_append(error, ", but has no value");
  else if (value.kind == VALUE_WORD)
    error_append(error, ", not '%.200s'", value.word);
  else
    error_append(error, ", not %.15g", value_as_real(value));
}

// The word's place in the parameter's list, or that of the NULL which ends the list.
static size_t find_word(const Param *param, const char *word) {
  size_t index = 0;
  while (param->words[index] && strcmp(param->words[index], word) != 0) index++;
  return index;
}

static bool check_word(const Param *param, Value value, Error *error) {
  Suggestion suggestion = {.typed = value.kind == VALUE_WORD ? value.word : ""};
  if (param->words[find_word(param, suggestion.typed)]) return true;
  error_format(error, "%s must be ", param->name);
  for (size_t i = 0; param->words[i]; i++) {
    error_append(error, "%s%s", !i ? "" : param->words[i + 1] ? ", " : " or ", param->words[i]);
    suggestion_offer(&suggestion, param->words[i]);
  }
  append_found(error, value);
  error_suggest(error, &suggestion);
  return false;
}

// The two parameters that do not take every whole number in their range.
static bool check_steps(const Param *param, int64_t number, Error *error) {
  long below = (long)(number - number % WARP_LANES);
  if (param->offset == offsetof(Machine, threads_per_sm) && number != below)
    return error_set(error, "%s must be a multiple of 32, not %ld; did you mean %ld or %ld?", param->name, (long)number,
                     below, below + WARP_LANES);
  if (param->offset == offsetof(Machine, l2_fill_bytes) && count_bits((uint64_t)number) != 1)
    return error_set(error, "%s must be 32, 64 or 128, not %ld", param->name, (long)number);
  return true;
}

bool machine_check(const Param *param, Value value, Error *error) {
  if (param->kind == VALUE_WORD) return check_word(param, value, error);
  bool whole = param->kind == VALUE_INTEGER;
  double number = value_as_real(value);
  if (number >= param->least && number <= param->most && (!whole || number == floor(number)))
    return !whole || check_steps(param, (int64_t)number, error);
  error_format(error, "%s must be a %snumber from %.15g to %.15g", param->name, whole ? "whole " : "", param->least,
               param->most);
  append_found(error, value);
  if (value.kind == VALUE_WORD && strchr(value.word, ','))
    error_append(error, "; write one number, with a point for decimals and no thousands separators");
  return false;
}

static double stored_number(const Param *param, Value value) {
  return param->kind == VALUE_WORD ? (double)find_word(param, value.word) : value_as_real(value);
}

void machine_assign(Machine *machine, const Param *param, Value value) {
  double number = stored_number(param, value);
  assert(number >= param->least && number <= param->most);
  store(machine, param, number);
}

bool machine_set(Machine *machine, const Param *param, Value value, Error *error) {
  if (!machine_check(param, value, error)) return false;
  machine_assign(machine, param, value);
  return true;
}

bool machine_parse(const Param *param, const char *text, Value *value, Error *error) {
  double number;
  Value typed = text_to_real(text, &number) ? value_of_real(number) : value_of_word(text);
  if (!machine_check(param, typed, error)) return false;
  *value = value_of(param, stored_number(param, typed));
  return true;
}
