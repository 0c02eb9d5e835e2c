// From rows to a chart. Only points that are ok count, and the chart's notes say what was combined or left out.
#pragma once
#include "analysis/plot/chart.h"

typedef enum { COMBINE_GEOMEAN, COMBINE_MEAN, COMBINE_MIN, COMBINE_MAX, COMBINE_COUNT } Combine;
extern const char *const combine_words[COMBINE_COUNT];

enum { PLOT_SERIES_LIMIT = 16, PLOT_BAR_LIMIT = 512, PLOT_HEAT_LIMIT = 256 };

// The columns are loaded ones of the sheet that is plotted.
typedef struct {
  ChartKind kind;
  const Column *x;
  const Column *by;     // it gives the series, or a heat map's rows; may be NULL
  const Column *value;  // of numbers; NULL for stalls
  Combine combine;      // what to make of several rows with one x and one series
  bool x_is_max;        // on a Pareto plot, more of x is better
  bool value_is_max;    // on a Pareto plot, more of the value is better
  const Column *colour; // of a Pareto plot's dots, or NULL. If it is a metric, it is a third goal
  bool colour_is_max;
  const char *noun; // what a row is: "point" or "design"
} Plot;

// The chart may have a title and notes already.
bool plot_make(const Sheet *sheet, const Plot *plot, Chart *chart, Error *error);
