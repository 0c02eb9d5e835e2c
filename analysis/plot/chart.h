// What a plot shows, apart from how it is drawn: a grid of values, or for a Pareto plot a cloud of dots.
// All its text is plain, so each way of drawing does its own quoting.
#pragma once
#include "analysis/query/seeds.h"
#include "analysis/table/prose.h"

enum { CHART_NAME_LIMIT = 40 }; // characters

typedef enum { CHART_LINES, CHART_BARS, CHART_HEAT, CHART_PARETO, CHART_STALLS, CHART_KIND_COUNT } ChartKind;
extern const char *const chart_kind_words[CHART_KIND_COUNT];

// The values along one side of the grid.
typedef struct {
  const char *name;  // of its column, if it has numbers
  const char *label; // with the unit; NULL for the one series of a plot without groups
  const char **names;
  double *numbers; // rising; NULL for words
  size_t count;
} ChartScale;

typedef struct {
  double x;
  double y;
  double colour;
  uint32_t series;
} Dot;

typedef VECTOR(Dot) Dots;

// What an axis covers.
typedef struct {
  double least;
  double most;
  bool is_log;
  bool is_least_fixed; // by the user, so the axis ends just there
  bool is_most_fixed;
} AxisRange;

typedef struct {
  ChartKind kind;
  const char *title; // empty for none
  const char *value_label;
  Phrases notes; // sentences on how the values came about
  ChartScale x;
  ChartScale series; // the series of a heat map are its rows
  AxisRange x_range;
  AxisRange value_range;
  bool is_ratio; // the value 1 is worth a line

  // A grid, for every kind but a Pareto plot.
  double *values;         // for each series, one for each x; NaN where there is none
  Spread *spreads;        // of each value over layout_seed, or NULL
  bool ends_with_mean;    // the last series is the mean of the others
  const uint32_t *styles; // for each of those others, the number of its colour and mark; NULL for its own number

  // Stalls. Each x is a bar. Many bars stand upright in groups, and only the groups have their names drawn.
  bool is_upright;
  ChartScale groups;
  size_t group_size;
  const char *member_names; // of the bars in an upright group, such as "policy lrr, gto"; or NULL
  size_t *places;           // for each bar, its group times group_size, plus its place in the group

  // A Pareto plot.
  Dots dots;
  Dots front;                // in the order of x
  bool has_front_per_series; // otherwise there is one front for all
  const char *colour_label;  // NULL unless the dots' colours show a column
  AxisRange colour_range;
  bool colour_is_goal; // the front is then of three goals, and no line joins it
} Chart;

static inline double *chart_at(const Chart *chart, size_t series, size_t x) {
  return &chart->values[series * chart->x.count + x];
}

// For a picture whose title and notes stand elsewhere.
static inline Chart chart_without_caption(Chart chart) {
  chart.title = "";
  chart.notes = (Phrases){0};
  return chart;
}

// The column's values in the given rows, with room for one more.
ChartScale chart_scale(Arena *arena, const Column *column, const uint32_t *rows, size_t count);
// Gives a chart with scales its values, all NaN.
void chart_make_values(Arena *arena, Chart *chart);
// Sets the ranges of a grid from its values, and chooses linear or logarithmic axes.
void chart_measure(Chart *chart);
// The least distance between neighbours of `x`, as a share of the axis.
double chart_least_gap(const Chart *chart, AxisRange range);

// The range of a column of measured values.
AxisRange axis_range_of(const Column *column, size_t row_count);
double axis_place(AxisRange range, double value); // from 0 to 1
