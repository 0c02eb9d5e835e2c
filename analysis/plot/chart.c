// An axis of parameters is logarithmic if its values are powers of two, or lie more evenly that way. An axis of
// measured values is logarithmic if a linear one would squeeze the small ones together.
#include "analysis/plot/chart.h"

#include <math.h>

// From these ratios of the greatest value to the least, an axis is logarithmic.
static const double WIDE_RATIO = 20;
static const double WIDE_COLOUR_RATIO = 8;

static const AxisRange EMPTY_RANGE = {.least = INFINITY, .most = -INFINITY};

const char *const chart_kind_words[CHART_KIND_COUNT] = {"lines", "bars", "heat", "pareto", "stalls"};

ChartScale chart_scale(Arena *arena, const Column *column, const uint32_t *rows, size_t count) {
  ChartScale scale = {column->name, prose_axis(arena, column), arena_alloc(arena, count + 1, sizeof(char *)), NULL,
                      count};
  if (column->kind != VALUE_WORD) scale.numbers = arena_alloc(arena, count + 1, sizeof(double));
  for (size_t i = 0; i < count; i++) {
    scale.names[i] = prose_label(arena, prose_value(arena, column_get(column, rows[i])), CHART_NAME_LIMIT);
    if (scale.numbers) scale.numbers[i] = column_real(column, rows[i]);
  }
  return scale;
}

void chart_make_values(Arena *arena, Chart *chart) {
  size_t count = chart->series.count * chart->x.count;
  chart->values = arena_alloc(arena, count, sizeof(double));
  for (size_t i = 0; i < count; i++) chart->values[i] = NAN;
}

double axis_place(AxisRange range, double value) {
  if (range.most == range.least) return 0.5;
  return range.is_log ? log(value / range.least) / log(range.most / range.least)
                      : (value - range.least) / (range.most - range.least);
}

double chart_least_gap(const Chart *chart, AxisRange range) {
  double gap = 1;
  for (size_t i = 1; i < chart->x.count; i++)
    gap = fmin(gap, axis_place(range, chart->x.numbers[i]) - axis_place(range, chart->x.numbers[i - 1]));
  return gap;
}

static void widen(AxisRange *range, double value) {
  range->least = fmin(range->least, value);
  range->most = fmax(range->most, value);
  range->is_log = range->least > 0 && range->most >= WIDE_RATIO * range->least;
}

AxisRange axis_range_of(const Column *column, size_t row_count) {
  AxisRange range = EMPTY_RANGE;
  for (size_t row = 0; row < row_count; row++) widen(&range, column_real(column, row));
  return range;
}

static AxisRange parameter_range(const Chart *chart) {
  const ChartScale *x = &chart->x;
  AxisRange linear = {.least = x->numbers[0], .most = x->numbers[x->count - 1]};
  AxisRange logarithmic = {linear.least, linear.most, .is_log = true};
  if (linear.least <= 0 || x->count < 3) return linear;
  bool doubles = true;
  for (size_t i = 1; i < x->count; i++) {
    int exponent;
    doubles &= frexp(x->numbers[i] / linear.least, &exponent) == 0.5;
  }
  bool is_even =
      linear.most >= 8 * linear.least && chart_least_gap(chart, logarithmic) > chart_least_gap(chart, linear);
  return doubles || is_even ? logarithmic : linear;
}

void chart_measure(Chart *chart) {
  chart->value_range = EMPTY_RANGE;
  for (size_t i = 0; i < chart->series.count * chart->x.count; i++) widen(&chart->value_range, chart->values[i]);
  for (size_t i = 0; chart->spreads && chart->kind != CHART_HEAT && i < chart->series.count * chart->x.count; i++) {
    widen(&chart->value_range, chart->spreads[i].least);
    widen(&chart->value_range, chart->spreads[i].most);
  }
  if (chart->kind == CHART_HEAT)
    chart->value_range.is_log =
        chart->value_range.least > 0 && chart->value_range.most >= WIDE_COLOUR_RATIO * chart->value_range.least;
  if (chart->kind == CHART_BARS) chart->value_range.is_log = false; // a bar's length must be its value
  if (chart->kind == CHART_LINES)
    chart->x_range = chart->x.numbers ? parameter_range(chart) : (AxisRange){.most = (double)chart->x.count - 1};
}
