// Where the parts of a picture go. Lengths are in the pixels of a picture whose font is LAYOUT_FONT pixels high, so one
// set of rules serves every format, size and font.
#pragma once
#include "analysis/plot/gnuplot.h"

enum { LAYOUT_FONT = 13, LAYOUT_LINE = 19, LAYOUT_CHARACTER = 8, LAYOUT_COLOUR_BOX = 100 };

// An entry of a key on top.
typedef struct {
  const char *text;
  double left;
  size_t row;
} KeyEntry;

typedef struct {
  double font_points; // on paper
  double width;
  double height;
  double axis_width;     // about what the x axis gets
  double axis_height;    // about what the y axis gets
  double top;            // the margin for the title, a key there, and the values of bars that are cut
  double bottom;         // the margin for the ticks, the label and the notes
  double left;           // 0 to let gnuplot choose
  KeyPlace key;          // never KEY_ANYWHERE
  KeyEntry *key_entries; // for each series, if the key is on top
  size_t key_rows;       // of a key on top
  int slant;             // of the names along x, in degrees
  Phrases note_lines;
} Layout;

Layout layout_make(Arena *arena, const Chart *chart, Canvas canvas);
// Whether the words leave room for the plot.
bool layout_check(const Layout *layout, Error *error);
// The names that fit along an axis of this length without lying on top of each other.
static inline size_t layout_name_room(double length) { return (size_t)(length / (0.85 * LAYOUT_FONT)); }
// Whether each bar, or each group of bars, has room for its name.
bool layout_names_all_bars(const Layout *layout, const Chart *chart);
// The width of the longest name, in characters.
size_t layout_longest_name(const ChartScale *scale);
// The names along the x axis, or NULL if that has numbers.
const ChartScale *layout_x_names(const Chart *chart);
