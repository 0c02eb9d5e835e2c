// Numbers, lists and points as they stand in a sentence. All text comes from an arena.
#pragma once
#include "analysis/table/sheet.h"

typedef VECTOR(const char *) Phrases;

void prose_add(Arena *arena, Phrases *phrases, const char *format, ...) __attribute__((format(printf, 3, 4)));
// Prints the text and a line end. Control characters in it are spelled out, so that no name can steer a terminal.
void prose_print_line(Arena *arena, FILE *out, const char *format, ...) __attribute__((format(printf, 3, 4)));
const char *prose_join(Arena *arena, Phrases phrases, const char *separator);
const char *prose_list(Arena *arena, Phrases phrases);                 // "a, b and c"; a long one ends in "and 5 more"
const char *prose_names(Arena *arena, Columns columns);                // such a list
const char *prose_count(Arena *arena, size_t count, const char *noun); // "1 point", "12,000 points"
const char *prose_number(Arena *arena, double number);                 // three digits or more, and seldom an exponent
const char *prose_percent(Arena *arena, double share);                 // never 0% or 100% unless it is
const char *prose_value(Arena *arena, Value value);                    // "none" if it is missing
const char *prose_amount(Arena *arena, const Column *column, double number); // with the column's unit
const char *prose_axis(Arena *arena, const Column *column);                  // "time_us (us)"
// "sms=16, ilp=4". Missing values are left out.
const char *prose_settings(Arena *arena, Columns columns, size_t row);
// One line that is safe to print (unicode_printable), cut to `limit` characters.
const char *prose_label(Arena *arena, const char *text, size_t limit);
// A mangled C++ name as it is declared. Any other name comes back as the same pointer.
const char *prose_demangled(Arena *arena, const char *name);
// Each paragraph as such lines, broken at blanks.
Phrases prose_wrap(Arena *arena, Phrases paragraphs, size_t width);
