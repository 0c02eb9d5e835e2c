// What a user says about the looks of a picture: its size, its axes and where its words go. Messages name the flags of
// `warpfarm plot`.
#pragma once
#include "analysis/plot/gnuplot.h"

// Any text may be NULL.
typedef struct {
  const char *label;
  const char *range; // LOW..HIGH, of which one may be left out
  const char *scale; // "linear" or "log"
} AxisRequest;

typedef struct {
  const char *size; // such as 3.3x2in
  const char *font_size;
  const char *key;   // "right", "top" or "none"
  const char *notes; // "inside" or "outside"
  AxisRequest x;
  AxisRequest y;
  AxisRequest z;
} FigureRequest;

// The canvas has its format already. `has_caption` says whether the notes stand outside the picture.
bool figure_read_canvas(Arena *arena, const FigureRequest *request, Canvas *canvas, bool *has_caption, Error *error);
// A note is added if a range hides values.
bool figure_set_axes(Arena *arena, const FigureRequest *request, Chart *chart, Error *error);
