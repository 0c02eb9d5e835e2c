// From rows to a chart. Only points that are ok count, and the chart's notes say what was combined or left out.
#pragma once
#include "analysis/plot/chart.h"

typedef enum { COMBINE_GEOMEAN, COMBINE_MEAN, COMBINE_MIN, COMBINE_MAX, COMBINE_COUNT } Combine;
extern const char *const combine_words[COMBINE_COUNT];

enum { PLOT_SERIES_LIMIT = 16, PLOT_BAR_LIMIT = 128, PLOT_HEAT_LIMIT = 256 };

// Columns are loaded ones of the sheet that is plotted.
typedef struct {
  ChartKind kind;
  const Column *x, *by; // `by` may be NULL; it gives a heat map's rows
  const Column *value;  // of numbers; NULL for stalls
  Combine combine;
  bool x_is_max, value_is_max; // the goals of a Pareto plot
  const char *noun;            // what a row is: "point" or "design"
} Plot;

// The chart may have notes already.
bool plot_make(const Sheet *sheet, const Plot *plot, Chart *chart, Error *error);
