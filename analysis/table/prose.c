// Rounding here is for reading. Tables and CSV have their own rules.
#include "analysis/table/prose.h"

#include "sim/base/value.h"
#include "sim/io/unicode.h"
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_LIMIT = 8 };

static char *format_text(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *text = arena_alloc(arena, size, 1);
  vsnprintf(text, size, format, arguments);
  return text;
}

void prose_add(Arena *arena, Phrases *phrases, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = format_text(arena, format, arguments);
  va_end(arguments);
  *VECTOR_ADD(arena, *phrases, 1) = text;
}

void prose_print_line(Arena *arena, FILE *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(out, "%s\n", unicode_printable(arena, format_text(arena, format, arguments)));
  va_end(arguments);
}

const char *prose_join(Arena *arena, Phrases phrases, const char *separator) {
  size_t size = 1;
  for (size_t i = 0; i < phrases.count; i++) size += strlen(phrases.items[i]) + strlen(separator);
  char *text = arena_alloc(arena, size, 1), *end = text;
  for (size_t i = 0; i < phrases.count; i++) end = stpcpy(stpcpy(end, i ? separator : ""), phrases.items[i]);
  return text;
}

const char *prose_list(Arena *arena, Phrases phrases) {
  if (phrases.count < 2) return phrases.count ? phrases.items[0] : "";
  size_t count = phrases.count;
  phrases.count = count > LIST_LIMIT ? LIST_LIMIT - 2 : count - 1;
  const char *last =
      count > LIST_LIMIT ? arena_printf(arena, "%zu more", count - phrases.count) : phrases.items[count - 1];
  return arena_printf(arena, "%s and %s", prose_join(arena, phrases, ", "), last);
}

const char *prose_names(Arena *arena, Columns columns) {
  Phrases names = {0};
  for (size_t i = 0; i < columns.count; i++) *VECTOR_ADD(arena, names, 1) = columns.items[i]->name;
  return prose_list(arena, names);
}

const char *prose_count(Arena *arena, size_t count, const char *noun) {
  const char *tail = *noun ? arena_printf(arena, " %s%s", noun, count == 1 ? "" : "s") : "";
  for (; count >= 1000; count /= 1000) tail = arena_printf(arena, ",%03zu%s", count % 1000, tail);
  return arena_printf(arena, "%zu%s", count, tail);
}

const char *prose_number(Arena *arena, double number) {
  double size = fabs(number) * 1.0005; // what rounds up to a power of ten gets its decimals
  if (size < 1e-4 || size >= 1e9 || isnan(size)) return arena_printf(arena, "%.3g", number);
  return arena_printf(arena, "%.*f", number == floor(number) ? 0 : (int)fmax(0, 2 - floor(log10(size))), number);
}

const char *prose_percent(Arena *arena, double share) {
  if (share > 0 && share < 0.0005) return "under 0.1%";
  if (share > 0.9995 && share < 1) return "over 99.9%";
  return arena_printf(arena, "%.*f%%", (share > 0 && share < 0.0995) || (share > 0.99 && share < 1), 100 * share);
}

const char *prose_value(Arena *arena, Value value) {
  char buffer[VALUE_TEXT_SIZE];
  if (value.kind == VALUE_REAL) return arena_printf(arena, "%.9g", value.real);
  return value.kind == VALUE_MISSING ? "none" : arena_printf(arena, "%s", value_text(value, buffer));
}

static const char *unit_of(const Column *column) {
  const char *unit = column->unit ? column->unit : "";
  return !strcmp(unit, "us") ? "\u00b5s" : !strcmp(unit, "uJ") ? "\u00b5J" : !strcmp(unit, "mm2") ? "mm\u00b2" : unit;
}

const char *prose_amount(Arena *arena, const Column *column, double number) {
  return arena_printf(arena, "%s%s%s", prose_number(arena, number), *unit_of(column) ? " " : "", unit_of(column));
}

const char *prose_axis(Arena *arena, const Column *column) {
  const char *unit = unit_of(column);
  return *unit && strcasecmp(unit, column->name) != 0 ? arena_printf(arena, "%s (%s)", column->name, unit)
                                                      : column->name;
}

const char *prose_settings(Arena *arena, Columns columns, size_t row) {
  Phrases settings = {0};
  for (size_t i = 0; i < columns.count; i++) {
    Value value = column_get(columns.items[i], row);
    if (value.kind != VALUE_MISSING)
      prose_add(arena, &settings, "%s=%s", columns.items[i]->name, prose_value(arena, value));
  }
  return prose_join(arena, settings, ", ");
}

// The end of the first `count` characters.
static const char *skip_characters(const char *text, size_t count) {
  for (int32_t code; *text && count; count--) text += unicode_decode(text, &code);
  return text;
}

const char *prose_label(Arena *arena, const char *text, size_t limit) {
  char *line = arena_printf(arena, "%s", text);
  for (char *at = line; (at = strpbrk(at, "\t\r\n"));) *at = ' ';
  text = unicode_printable(arena, line);
  bool is_cut = *skip_characters(text, limit);
  int size = (int)(skip_characters(text, limit - is_cut) - text);
  return arena_printf(arena, "%.*s%s", size, text, is_cut ? "\u2026" : "");
}

// From the C++ library, whose header is not C.
// NOLINTNEXTLINE(bugprone-reserved-identifier,clang-diagnostic-reserved-identifier)
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

const char *prose_demangled(Arena *arena, const char *name) {
  int status;
  char *demangled = strncmp(name, "_Z", 2) ? NULL : __cxa_demangle(name, NULL, NULL, &status);
  if (!demangled) return name;
  name = arena_printf(arena, "%s", demangled);
  free(demangled);
  return name;
}

Phrases prose_wrap(Arena *arena, Phrases paragraphs, size_t width) {
  Phrases lines = {0};
  for (size_t i = 0; i < paragraphs.count; i++)
    for (const char *text = prose_label(arena, paragraphs.items[i], SIZE_MAX); *text; text += strspn(text, " ")) {
      const char *end = skip_characters(text, width), *blank = memrchr(text, ' ', (size_t)(end - text) + 1);
      if (*end && blank && blank > text) end = blank;
      prose_add(arena, &lines, "%.*s", (int)(end - text), text);
      text = end;
    }
  return lines;
}
