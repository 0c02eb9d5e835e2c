// Without a size, the picture grows to fit what it shows. With one, the plot gets what the words leave over.
// Names along x lie flat if they fit, slant if they do not, and stand upright if they are very close.
#include "analysis/plot/layout.h"

#include "sim/base/bits.h"
#include "sim/io/unicode.h"
#include <math.h>

enum { WIDTH = 900, AXIS_HEIGHT = 370, LEAST_AXIS = 40, TICK_MARGIN = 72, BOTTOM_LINES = 3 };
enum { BAR_WIDTH = 6, STALL_BAR_HEIGHT = 28, LEAST_STALL_HEIGHT = 140, LEAST_SLANTED_PITCH = 22, CUT_BAR_ROOM = 30 };
enum { KEY_SAMPLE = 6, SIDE_CHARACTERS = 28 }; // in characters; longer names beside the plot widen the picture
enum { KEY_ENTRY_GAP = 28 };                   // with the entry's mark
enum { SLANT = 40, UPRIGHT = 90 };
static const double SCREEN_POINTS = 0.75 * LAYOUT_FONT, PAPER_POINTS = 8;
static const double NAME_CHARACTER = 7.3; // the mean width of a character in a name, and in notes
static const double SLANT_RISE = 0.64, SLANT_RUN = 0.77;

size_t layout_longest_name(const ChartScale *scale) {
  size_t longest = 0;
  for (size_t i = 0; i < scale->count; i++) longest = max64(longest, unicode_width(scale->names[i]));
  return longest;
}

const ChartScale *layout_x_names(const Chart *chart) {
  if (chart->kind == CHART_STALLS) return chart->is_upright ? &chart->groups : NULL;
  return chart->kind == CHART_BARS || (chart->kind != CHART_PARETO && !chart->x.numbers) ? &chart->x : NULL;
}

// Those that stand side by side, with a gap of one between groups.
static size_t count_bars(const Chart *chart) {
  if (chart->kind == CHART_BARS) return chart->x.count * (chart->series.count + 1);
  return chart->is_upright ? chart->groups.count * (chart->group_size + 1) : 0;
}

static KeyPlace choose_key(const Chart *chart, Canvas canvas) {
  if (chart->kind == CHART_HEAT || !chart->series.label) return KEY_NONE;
  if (canvas.key != KEY_ANYWHERE) return canvas.key;
  return canvas.width_inches > 0 || count_bars(chart) * BAR_WIDTH > WIDTH / 2 ? KEY_TOP : KEY_RIGHT;
}

// The names that stand left and right of the plot, in characters.
static size_t side_names(const Chart *chart, KeyPlace key) {
  size_t names = key == KEY_RIGHT || chart->kind == CHART_HEAT ? layout_longest_name(&chart->series) : 0;
  return names + (chart->kind == CHART_STALLS && !chart->is_upright ? layout_longest_name(&chart->x) : 0);
}

static void set_width(const Chart *chart, Canvas canvas, Layout *layout) {
  size_t names = side_names(chart, layout->key);
  double sides = TICK_MARGIN + LAYOUT_CHARACTER * (double)(names + (layout->key == KEY_RIGHT ? KEY_SAMPLE : 2));
  if (chart->kind == CHART_HEAT || chart->colour_label) sides += LAYOUT_COLOUR_BOX;
  const ChartScale *x = layout_x_names(chart);
  double wanted =
      fmax(BAR_WIDTH * (double)count_bars(chart), x && chart->kind != CHART_HEAT ? LAYOUT_LINE * (double)x->count : 0);
  layout->width =
      fmax(WIDTH + LAYOUT_CHARACTER * (double)(max64(names, SIDE_CHARACTERS) - SIDE_CHARACTERS), wanted + sides);
  if (canvas.width_inches > 0) layout->width = canvas.width_inches * 72 * LAYOUT_FONT / layout->font_points;
  layout->axis_width = layout->width - sides;
}

// Gives the height that slanted names need beyond one line.
static double slant_names(const Chart *chart, Layout *layout) {
  const ChartScale *x = layout_x_names(chart);
  if (!x) return 0;
  double pitch = layout->axis_width / (double)x->count, longest = NAME_CHARACTER * (double)layout_longest_name(x);
  if (longest + LAYOUT_CHARACTER <= pitch) return 0;
  layout->slant = pitch < LEAST_SLANTED_PITCH ? UPRIGHT : SLANT;
  if (layout->slant == UPRIGHT) return fmax(longest - LAYOUT_FONT, 0);
  double overhang = 0;
  for (size_t i = 0; i < x->count; i++)
    overhang =
        fmax(overhang, SLANT_RUN * NAME_CHARACTER * (double)unicode_width(x->names[i]) - ((double)i + 0.5) * pitch);
  if (overhang > TICK_MARGIN - LAYOUT_LINE && chart->kind != CHART_HEAT)
    layout->left = fmax(overhang, TICK_MARGIN) + LAYOUT_CHARACTER;
  return fmax(SLANT_RISE * longest - LAYOUT_CHARACTER, 0);
}

// The entries flow like words, and each row is centred. The key has no title, so numbers have their column's name in
// front of the first.
static void place_key_on_top(Arena *arena, const ChartScale *series, Layout *layout) {
  KeyEntry *entries = layout->key_entries = arena_alloc(arena, series->count, sizeof *entries);
  for (size_t i = 0; i < series->count; i++)
    entries[i].text =
        series->numbers && !i ? arena_printf(arena, "%s=%s", series->name, series->names[i]) : series->names[i];
  for (size_t first = 0, end = 0; first < series->count; first = end, layout->key_rows++) {
    double used = 0;
    for (; end < series->count; end++) {
      double width = LAYOUT_CHARACTER * (double)unicode_width(entries[end].text) + KEY_ENTRY_GAP;
      if (end > first && used + width > layout->width) break;
      entries[end].left = used;
      entries[end].row = layout->key_rows;
      used += width;
    }
    for (size_t i = first; i < end; i++) entries[i].left += fmax(layout->width - used, 0) / 2 + LAYOUT_CHARACTER;
  }
}

static bool has_cut_bars(const Chart *chart) {
  for (size_t i = 0; chart->kind == CHART_BARS && i < chart->series.count * chart->x.count; i++)
    if (chart->values[i] > chart->value_range.most) return true;
  return false;
}

Layout layout_make(Arena *arena, const Chart *chart, Canvas canvas) {
  bool is_for_paper = canvas.format == PICTURE_PDF || canvas.width_inches > 0;
  Layout layout = {.font_points = is_for_paper ? PAPER_POINTS : SCREEN_POINTS, .key = choose_key(chart, canvas)};
  if (canvas.font_points > 0) layout.font_points = canvas.font_points;
  set_width(chart, canvas, &layout);
  layout.note_lines = prose_wrap(arena, chart->notes, (size_t)fmax(layout.width / NAME_CHARACTER, 1));
  if (layout.key == KEY_TOP) place_key_on_top(arena, &chart->series, &layout);
  layout.top =
      LAYOUT_LINE * ((*chart->title ? 2.6 : 0.6) + (double)layout.key_rows) + CUT_BAR_ROOM * has_cut_bars(chart);
  bool lies = chart->kind == CHART_STALLS && !chart->is_upright;
  bool has_label = *(lies ? chart->value_label : chart->x.label);
  layout.bottom = LAYOUT_LINE * (BOTTOM_LINES - (has_label ? 0.2 : 1.4) + (double)layout.note_lines.count) +
                  slant_names(chart, &layout);
  layout.axis_height = lies ? fmax(STALL_BAR_HEIGHT * (double)chart->x.count, LEAST_STALL_HEIGHT) : AXIS_HEIGHT;
  if (layout.key == KEY_RIGHT)
    layout.axis_height = fmax(layout.axis_height, 1.2 * LAYOUT_LINE * (double)(chart->series.count + 1));
  layout.height = layout.top + layout.axis_height + layout.bottom;
  if (canvas.height_inches > 0) layout.height = canvas.height_inches * 72 * LAYOUT_FONT / layout.font_points;
  layout.axis_height = layout.height - layout.top - layout.bottom;
  return layout;
}

bool layout_check(const Layout *layout, Error *error) {
  if (layout->axis_width >= LEAST_AXIS && layout->axis_height >= LEAST_AXIS) return true;
  return error_set(error,
                   "--size: at %g points, the words leave the plot no %s; give a larger size or a smaller --font-size",
                   layout->font_points, layout->axis_width < LEAST_AXIS ? "width" : "height");
}

bool layout_names_all_bars(const Layout *layout, const Chart *chart) {
  if (chart->kind != CHART_BARS && chart->kind != CHART_STALLS) return true;
  const ChartScale *along_x = layout_x_names(chart);
  if (along_x) return along_x->count <= layout_name_room(layout->axis_width);
  return chart->x.count <= layout_name_room(fmax(layout->axis_height, 0));
}
