// Writes HTML. Users' text enters a page only through these functions, which keep it text.
// The arguments `before` and `after` are markup, and are written as they are.
#pragma once
#include "analysis/table/table.h"
#include "sim/io/json.h"

enum { HTML_LINE_CHARACTERS = 2000, HTML_ROW_LIMIT = 500 };

typedef struct {
  Arena *arena;
  FILE *out;
} Html;

// Text that keeps its line ends.
void html_text(Html html, const char *before, const char *text, const char *after);
// Text as one line, cut to HTML_LINE_CHARACTERS.
void html_line(Html html, const char *before, const char *text, const char *after);
// A <td>, with a real rounded to that many decimals.
void html_cell(Html html, const Column *column, size_t row, int decimals);
// The first HTML_ROW_LIMIT rows.
void html_table(Html html, const Table *table);
// Data for the page's script. It takes the value over.
void html_json(Html html, const char *id, json_t *value);
// A picture of gnuplot's. `number` tells it from the others on the page.
void html_svg(Html html, const char *svg, size_t number);
