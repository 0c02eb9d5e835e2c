// The flags -x, -y and -z name a chart's columns, and the same letters name its axes here, wherever those are drawn.
#include "analysis/plot/figure.h"

#include "analysis/plot/request.h"
#include "sim/base/bits.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LEAST_INCHES = 1, MOST_INCHES = 50, LEAST_POINTS = 4, MOST_POINTS = 48;

static const struct {
  const char *name;
  double per_inch;
} UNITS[] = {{"in", 1}, {"cm", 2.54}, {"mm", 25.4}, {"pt", 72}, {"px", 96}};

static bool read_size(Arena *arena, const char *text, Canvas *canvas, Error *error) {
  size_t length = strlen(text), cross = strcspn(text, "x");
  double per_inch = 0, width = 0, height = 0;
  for (size_t i = 0; i < LENGTH(UNITS); i++)
    if (cross + 3 < length && !strcmp(text + length - 2, UNITS[i].name)) per_inch = UNITS[i].per_inch;
  if (per_inch == 0 || !text_to_real(arena_printf(arena, "%.*s", (int)cross, text), &width) ||
      !text_to_real(arena_printf(arena, "%.*s", (int)(length - cross - 3), text + cross + 1), &height))
    return error_set(error, "--size takes WIDTHxHEIGHT and one of in, cm, mm, pt and px, as in 3.3x2in, not '%s'",
                     text);
  canvas->width_inches = width / per_inch;
  canvas->height_inches = height / per_inch;
  if (fmin(width, height) / per_inch >= LEAST_INCHES && fmax(width, height) / per_inch <= MOST_INCHES) return true;
  return error_set(error, "--size %s: each side must be %g to %g inches", text, LEAST_INCHES, MOST_INCHES);
}

static bool read_font_size(const char *text, Canvas *canvas, Error *error) {
  double *points = &canvas->font_points;
  return (text_to_real(text, points) && *points >= LEAST_POINTS && *points <= MOST_POINTS) ||
         error_set(error, "--font-size takes %g to %g points, not '%s'", LEAST_POINTS, MOST_POINTS, text);
}

bool figure_read_canvas(Arena *arena, const FigureRequest *request, Canvas *canvas, bool *has_caption, Error *error) {
  static const char *const KEY_WORDS[] = {"right", "top", "none"}, *const NOTE_WORDS[] = {"inside", "outside"};
  int key = -1, is_outside = request->size || canvas->format == PICTURE_PDF;
  if ((request->size && !read_size(arena, request->size, canvas, error)) ||
      (request->font_size && !read_font_size(request->font_size, canvas, error)) ||
      !plot_request_word(arena, "--key", request->key, KEY_WORDS, LENGTH(KEY_WORDS), &key, error) ||
      !plot_request_word(arena, "--notes", request->notes, NOTE_WORDS, LENGTH(NOTE_WORDS), &is_outside, error))
    return false;
  canvas->key = (KeyPlace)(KEY_RIGHT + key);
  *has_caption = is_outside;
  return true;
}

// What one of the letters stands for in a chart. Each is NULL where it has no such thing.
typedef struct {
  char letter;
  const char **label;
  AxisRange *range;
} ChartAxis;

static bool read_end(const char *text, double *end, bool *is_fixed) {
  *is_fixed = *text;
  return !*text || (text_to_real(text, end) && fabs(*end) <= 1e100);
}

static bool set_range(Arena *arena, ChartAxis axis, const char *text, Error *error) {
  AxisRange *range = axis.range;
  const char *dots = strstr(text, "..");
  if (!dots ||
      !read_end(arena_printf(arena, "%.*s", (int)(dots - text), text), &range->least, &range->is_least_fixed) ||
      !read_end(dots + 2, &range->most, &range->is_most_fixed))
    return error_set(error, "--%c-range takes LOW..HIGH, LOW.. or ..HIGH, not '%s'", axis.letter, text);
  if (range->least >= range->most)
    return error_set(error, "--%c-range %s: the axis would run from %g to %g, and it must rise", axis.letter, text,
                     range->least, range->most);
  range->is_log &= range->least > 0;
  return true;
}

static bool set_scale(Arena *arena, ChartAxis axis, const char *word, Error *error) {
  static const char *const WORDS[] = {"linear", "log"};
  const char *flag = arena_printf(arena, "--%c-scale", axis.letter);
  int is_log = 0;
  if (!plot_request_word(arena, flag, word, WORDS, LENGTH(WORDS), &is_log, error)) return false;
  axis.range->is_log = is_log;
  return !is_log || axis.range->least > 0 ||
         error_set(error, "%s log: the axis starts at %g; start it above 0 with --%c-range", flag, axis.range->least,
                   axis.letter);
}

static bool set_axis(Arena *arena, ChartAxis axis, AxisRequest request, Error *error) {
  if (request.label && !axis.label) return error_set(error, "--%c-label: this plot has no such axis", axis.letter);
  if (request.label) *axis.label = strcmp(request.label, "none") != 0 ? request.label : "";
  if ((request.range || request.scale) && !axis.range)
    return error_set(error, "--%c-%s: this plot has no such axis of numbers", axis.letter,
                     request.range ? "range" : "scale");
  return (!request.range || set_range(arena, axis, request.range, error)) &&
         (!request.scale || set_scale(arena, axis, request.scale, error));
}

static bool is_outside(AxisRange range, double value) {
  return (range.is_least_fixed && value < range.least) || (range.is_most_fixed && value > range.most);
}

static size_t count_outside(const Chart *chart) {
  size_t count = 0;
  for (size_t i = 0; i < chart->dots.count; i++) {
    Dot dot = chart->dots.items[i];
    count += is_outside(chart->x_range, dot.x) || is_outside(chart->value_range, dot.y) ||
             is_outside(chart->colour_range, dot.colour);
  }
  for (size_t i = 0; chart->values && i < chart->series.count * chart->x.count; i++)
    count += !isnan(chart->values[i]) &&
             (is_outside(chart->value_range, chart->values[i]) ||
              (chart->x.numbers && is_outside(chart->x_range, chart->x.numbers[i % chart->x.count])));
  return count;
}

bool figure_set_axes(Arena *arena, const FigureRequest *request, Chart *chart, Error *error) {
  bool has_x_range = chart->kind == CHART_PARETO || (chart->kind == CHART_LINES && chart->x.numbers);
  ChartAxis x = {'x', &chart->x.label, has_x_range ? &chart->x_range : NULL};
  ChartAxis y = {'y', &chart->value_label, chart->kind == CHART_STALLS ? NULL : &chart->value_range};
  ChartAxis z = {.letter = 'z'};
  if (chart->colour_label) z = (ChartAxis){'z', &chart->colour_label, &chart->colour_range};
  if (chart->kind == CHART_HEAT) {
    y = (ChartAxis){.letter = 'y', .label = &chart->series.label};
    z = (ChartAxis){'z', &chart->value_label, &chart->value_range};
  }
  if (!set_axis(arena, x, request->x, error) || !set_axis(arena, y, request->y, error) ||
      !set_axis(arena, z, request->z, error))
    return false;
  if (chart->colour_label) prose_add(arena, &chart->notes, "The front's dots have a ring.");
  size_t outside = count_outside(chart);
  if (outside)
    prose_add(arena, &chart->notes, "%s outside the axes' ranges.",
              outside == 1 ? "One value lies" : arena_printf(arena, "%s lie", prose_count(arena, outside, "value")));
  return true;
}
