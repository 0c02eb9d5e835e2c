// A chart as a gnuplot script. script.c writes what each kind of chart draws, and script_frame.c what surrounds it.
// Users' text enters a script only through script_quote and script_quote_tick. Data blocks hold nothing but numbers.
#pragma once
#include "analysis/plot/layout.h"

enum { SCRIPT_MARKED_POINT_LIMIT = 40 }; // on a line with more points, only some get a mark or a tick

typedef struct {
  Arena *arena;
  const Chart *chart;
  Canvas canvas;
  Layout layout; // empty for text
  FILE *out;
} Script;

void script_write(const Script *script);

static inline bool script_is_text(const Script *script) { return script->canvas.format == PICTURE_TEXT; }

// A string of gnuplot's, with its quotes, that every version draws as this text.
const char *script_quote(Arena *arena, const char *text);
// The same for the label of a tick, which gnuplot takes for a format.
const char *script_quote_tick(Arena *arena, const char *text);

// The terminal, and for a picture its title, notes, axis labels and key.
void script_write_frame(const Script *script);
// `axis` is "x", "y" or "cb". `margin` is a share of the axis.
void script_write_range(const Script *script, const char *axis, AxisRange range, double margin);
// The y axis of lines and bars, which starts at zero unless it is logarithmic or the user has said otherwise.
double script_value_floor(const Script *script);
void script_write_value_range(const Script *script, double margin);
// At most `room` of the scale's names, at `numbers`, or at 0, 1, 2 and so on if that is NULL.
void script_write_named_ticks(const Script *script, char axis, const ChartScale *scale, const double *numbers,
                              size_t room);
// The colour bar, beside the plot.
void script_write_colour_box(const Script *script, const char *label, AxisRange range);
// gnuplot's size for a mark that has this size in an SVG.
double script_mark_size(const Script *script, double size);
