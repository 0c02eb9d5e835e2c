// The screen has a heading in the left margin for each topic, and text that wraps beside it.
#pragma once
#include "driver/explain/screen.h"

#define TEXT(screen, ...) arena_printf((screen)->arena, __VA_ARGS__)

// The text may hold a user's names. Their control characters are spelled out.
void screen_print_topic(const Screen *screen, const char *heading, const char *text);
// Prints `text` from `column` on, where the line already stands, breaking only before `separator`.
void screen_print_wrapped(FILE *out, int column, const char *text, const char *separator);
void screen_print_finding(const Screen *screen, const char *heading, const Finding *finding);
void screen_print_bar(const Screen *screen, int name_columns, const char *name, double share, const char *meaning);
// "long_scoreboard 71%, wait 8%": at most `count` reasons, as shares of the stalls. Small ones are left out.
const char *screen_main_stalls(const Screen *screen, const Cost *cost, size_t count);
const char *screen_counted(const Screen *screen, uint64_t count, const char *noun); // "1 SM", "12,000 cycles"
// From the metric table, so the figures are those of a result file.
Value screen_metric(const Screen *screen, const char *name);
