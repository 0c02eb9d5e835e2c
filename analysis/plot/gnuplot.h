// Draws a chart with gnuplot, which must be on PATH.
#pragma once
#include "analysis/plot/chart.h"

typedef enum {
  PICTURE_SVG,
  PICTURE_PNG,
  PICTURE_PDF,
  PICTURE_TEXT // only the frame and what is in it, of lines or of a Pareto plot
} PictureFormat;

typedef enum { KEY_ANYWHERE, KEY_RIGHT, KEY_TOP, KEY_NONE } KeyPlace;

// What is 0 is chosen to suit the chart.
typedef struct {
  PictureFormat format;
  int columns; // of text
  double width_inches;
  double height_inches;
  double font_points;
  KeyPlace key;
} Canvas;

typedef struct {
  const char *bytes; // and a zero after them
  size_t size;
} Drawing;

bool gnuplot_draw(Arena *arena, const Chart *chart, Canvas canvas, Drawing *drawing, Error *error);
// The letter that marks a series in text.
static inline char gnuplot_letter(size_t series) { return (char)('A' + series); }
