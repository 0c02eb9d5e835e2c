#include "driver/job/import/gpgpusim/reading.h"

#include "sim/base/bits.h"
#include <math.h>
#include <string.h>

static const double LARGEST = 1e9; // far above any real value, and keeps the products of several finite

bool reading_has(const Reading *reading, const char *name) { return options_find(reading->options, name) != NULL; }

const char *reading_name(const Reading *reading, const char *name, const char *old_name) {
  return !reading_has(reading, name) && reading_has(reading, old_name) ? old_name : name;
}

void reading_refuse(Reading *reading, const char *expected) {
  const Option *option = reading->blamed;
  if (!reading->failed)
    reading->failed = !error_at(reading->error, option->path, option->line, "%s must be %s, not '%.80s'", option->name,
                                expected, option->value);
}

const char *reading_text(Reading *reading, const char *name, const char *fallback) {
  Option *option = options_find(reading->options, name);
  if (option) {
    option->used = true;
    reading->blamed = option;
  }
  const char *source =
      arena_printf(reading->arena, option ? "%s %.48s" : "%s %s (default)", name, option ? option->value : fallback);
  if (!strstr(reading->sources, source))
    reading->sources = arena_printf(reading->arena, "%s%s%s", reading->sources, *reading->sources ? ", " : "", source);
  return option ? option->value : fallback;
}

// Empty if the text has fewer.
static const char *field_of(Arena *arena, const char *text, size_t field) {
  const char *separator = strchr(text, ':') ? ":" : ",";
  for (; field && *text; field--) {
    text += strcspn(text, separator);
    text += *text != '\0';
  }
  return arena_printf(arena, "%.*s", (int)strcspn(text, separator), text);
}

static double number_of(Reading *reading, const char *text, const char *expected) {
  double number;
  if (text_to_real(text, &number) && number >= 0 && number <= LARGEST) return number;
  reading_refuse(reading, expected);
  return 1;
}

double reading_field(Reading *reading, const char *name, size_t field, const char *fallback) {
  const char *text = field_of(reading->arena, reading_text(reading, name, fallback), field);
  return number_of(reading, text, arena_printf(reading->arena, "a list with a number in place %zu", field + 1));
}

double reading_number(Reading *reading, const char *name, const char *fallback) {
  const char *text = reading_text(reading, name, fallback), *expected = "a whole number from 0 to a billion";
  if (text[strspn(text, "0123456789")]) reading_refuse(reading, expected);
  return number_of(reading, text, expected);
}

// As in GPGPU-Sim, a flag without a value is set.
bool reading_flag(Reading *reading, const char *name, const char *fallback) {
  const char *text = reading_text(reading, name, fallback);
  if (*text && strcmp(text, "0") != 0 && strcmp(text, "1") != 0) reading_refuse(reading, "0 or 1");
  return *text != '0';
}

// The form is S:sets:line:ways,replacement:...,kind:MSHRs:merges,queue:fifo,port. Version 3 has no first letter.
CacheOption reading_cache(Reading *reading, const char *name) {
  const char *expected = "'none' or a cache such as S:64:128:16,L:B:m:L:P,A:192:4,32:0,32";
  const char *text = reading_text(reading, name, "none"), *groups[5];
  Arena *arena = reading->arena;
  if (!strcmp(text, "none")) return (CacheOption){0};
  char *rest = arena_printf(arena, "%s", text);
  for (size_t i = 0; i < LENGTH(groups); i++) groups[i] = rest ? strsep(&rest, ",") : "";
  size_t first = *text == 'S' || *text == 'N';
  CacheOption cache = {.is_sectored = *text == 'S', .replacement = *groups[1]};
  double sets = number_of(reading, field_of(arena, groups[0], first), expected);
  cache.line_bytes = number_of(reading, field_of(arena, groups[0], first + 1), expected);
  cache.ways = number_of(reading, field_of(arena, groups[0], first + 2), expected);
  cache.mshrs = number_of(reading, field_of(arena, groups[2], 1), expected);
  cache.port_bytes = *groups[4] ? number_of(reading, groups[4], expected) : 0;
  if (cache.port_bytes == 0) cache.port_bytes = cache.line_bytes;
  cache.kib = sets * cache.line_bytes * cache.ways / 1024;
  if (cache.kib == 0 || cache.mshrs == 0 || (cache.replacement != 'L' && cache.replacement != 'F'))
    reading_refuse(reading, expected);
  return cache;
}

static void set_value(Reading *reading, const Param *param, Value value, const char *note) {
  const char *sources = reading->sources;
  const char *remark = arena_printf(reading->arena, "%s%s%s", sources, *sources && *note ? "; " : "", note);
  reading->sources = "";
  if (reading->failed) return;
  if (machine_check(param, value, reading->error)) {
    if (param->kind == VALUE_INTEGER) value_make_integer(&value);
    *VECTOR_ADD(reading->arena, reading->arch->settings, 1) = (Translated){param, value, remark};
    return;
  }
  error_append(reading->error, ", which comes from %s", remark);
  reading->failed = !error_locate(reading->error, reading->blamed->path, reading->blamed->line);
}

void reading_set(Reading *reading, const char *name, double value, const char *note) {
  const Param *param = machine_find_param(name);
  double rounded = param->kind == VALUE_INTEGER ? round(value) : round(value * 1000) / 1000;
  set_value(reading, param, value_of_real(rounded), note);
}

void reading_set_word(Reading *reading, const char *param, const char *word) {
  set_value(reading, machine_find_param(param), value_of_word(word), "");
}

void reading_lose(Reading *reading, const char *name, const char *reason) {
  Option *option = options_find(reading->options, name);
  if (option) option->loss = reason;
}
