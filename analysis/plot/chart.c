// An axis of parameters is logarithmic if its values are powers of two, or lie more evenly that way. An axis of
// measured values is logarithmic if a linear one would squeeze the small ones together.
#include "analysis/plot/chart.h"

#include <math.h>

static const double WIDE_RATIO = 20, WIDE_COLOUR_RATIO = 8;

const char *const chart_kind_words[CHART_KIND_COUNT] = {"lines", "bars", "heat", "pareto", "stalls"};

Scale chart_scale(Arena *arena, const Column *column, const uint32_t *rows, size_t count) {
  Scale scale = {prose_axis(arena, column), arena_alloc(arena, count + 1, sizeof(char *)), NULL, count};
  if (column->kind != VALUE_WORD) scale.numbers = arena_alloc(arena, count + 1, sizeof(double));
  for (size_t i = 0; i < count; i++) {
    scale.names[i] = prose_label(arena, prose_value(arena, column_get(column, rows[i])), CHART_NAME_LIMIT);
    if (scale.numbers) scale.numbers[i] = column_real(column, rows[i]);
  }
  return scale;
}

void chart_make_values(Arena *arena, Chart *chart) {
  size_t count = chart->series.count * (chart->x.count + 1);
  chart->values = arena_alloc(arena, count, sizeof(double));
  for (size_t i = 0; i < count; i++) chart->values[i] = NAN;
}

double span_place(Span span, double value) {
  if (span.most == span.least) return 0.5;
  return span.is_log ? log(value / span.least) / log(span.most / span.least)
                     : (value - span.least) / (span.most - span.least);
}

double chart_least_gap(const Chart *chart, Span span) {
  double gap = 1;
  for (size_t i = 1; i < chart->x.count; i++)
    gap = fmin(gap, span_place(span, chart->x.numbers[i]) - span_place(span, chart->x.numbers[i - 1]));
  return gap;
}

static void widen(Span *span, double value) {
  span->least = fmin(span->least, value);
  span->most = fmax(span->most, value);
  span->is_log = span->least > 0 && span->most >= WIDE_RATIO * span->least;
}

static Span parameter_span(const Chart *chart) {
  const Scale *x = &chart->x;
  Span linear = {x->numbers[0], x->numbers[x->count - 1], false}, ratio = {linear.least, linear.most, true};
  if (linear.least <= 0 || x->count < 3) return linear;
  bool doubles = true;
  for (size_t i = 1; i < x->count; i++) {
    int exponent;
    doubles &= frexp(x->numbers[i] / linear.least, &exponent) == 0.5;
  }
  bool is_even = linear.most >= 8 * linear.least && chart_least_gap(chart, ratio) > chart_least_gap(chart, linear);
  return doubles || is_even ? ratio : linear;
}

void chart_measure(Chart *chart) {
  chart->x_span = chart->value_span = (Span){INFINITY, -INFINITY, false};
  for (size_t i = 0; i < chart->dots.count; i++) {
    widen(&chart->x_span, chart->dots.items[i].x);
    widen(&chart->value_span, chart->dots.items[i].y);
  }
  for (size_t i = 0; chart->values && i < chart->series.count * chart->x.count; i++)
    widen(&chart->value_span, chart->values[i]);
  if (chart->kind == CHART_HEAT)
    chart->value_span.is_log =
        chart->value_span.least > 0 && chart->value_span.most >= WIDE_COLOUR_RATIO * chart->value_span.least;
  if (chart->kind == CHART_BARS) chart->value_span.is_log = false; // a bar's length must be its value
  if (chart->kind == CHART_LINES)
    chart->x_span = chart->x.numbers ? parameter_span(chart) : (Span){0, (double)chart->x.count - 1, false};
}
