// What surrounds a chart in a gnuplot script: its size, title, notes, axes and ticks.
#include "analysis/plot/script.h"

#include "sim/base/bits.h"
#include <math.h>

enum { TEXT_ROWS = 22 };                                 // of a plot in a terminal
enum { SCREEN_DPI = 192, PAPER_DPI = 300 };              // of a PNG
enum { X_TICK_PITCH = 50, Y_TICK_PITCH = 30 };           // the least distance between ticks with numbers
static const double CAIRO_FONT = 0.75;                   // cairo's terminals take a font's size in points at 96 dpi
static const double TITLE_SIZE = 1.23, NOTE_SIZE = 0.92; // as shares of the font

// The output's own units, which are pixels or for a PDF points, in one of the layout's.
static double zoom(const Script *script) {
  if (script->canvas.format == PICTURE_SVG) return 1; // gnuplot.c scales it afterwards
  double per_inch = script->canvas.width_inches > 0 ? PAPER_DPI : SCREEN_DPI;
  if (script->canvas.format == PICTURE_PDF) per_inch = 72;
  return script->layout.font_points / LAYOUT_FONT * per_inch / 72;
}

// The terminal for PDF has no option that scales marks.
double script_mark_size(const Script *script, double size) {
  return script->canvas.format == PICTURE_PDF ? 1.1 * size * zoom(script) : size;
}

static void write_picture_terminal(const Script *script) {
  FILE *out = script->out;
  double scale = zoom(script), width = scale * script->layout.width, height = scale * script->layout.height;
  if (script->canvas.format == PICTURE_PNG)
    fprintf(out, "set terminal pngcairo size %.0f,%.0f font 'sans,%d' fontscale %.4f linewidth %.3f pointscale %.3f",
            width, height, LAYOUT_FONT, CAIRO_FONT * scale, scale, scale);
  else if (script->canvas.format == PICTURE_PDF)
    fprintf(out, "set terminal pdfcairo size %.4fin,%.4fin font 'sans,%d' fontscale %.4f linewidth %.3f",
            width / 72 + 1e-3, height / 72 + 1e-3, LAYOUT_FONT, CAIRO_FONT * scale, scale);
  else
    fprintf(out, "set terminal svg size %.0f,%.0f font 'sans-serif,%d'", width, height, LAYOUT_FONT);
  fputs(" noenhanced background 'white'\n", out);
}

// They are labels at places of their own, since gnuplot would put a title below a key.
static void write_title_and_notes(const Script *script) {
  const Layout *layout = &script->layout;
  if (*script->chart->title)
    fprintf(script->out, "set label %s at screen 0.5, screen %.4f center font ',%.0f'\n",
            script_quote(script->arena, script->chart->title), 1 - 1.2 * LAYOUT_LINE / layout->height,
            TITLE_SIZE * LAYOUT_FONT);
  for (size_t i = 0; i < layout->note_lines.count; i++)
    fprintf(script->out, "set label %s at character 2, screen %.4f font ',%.0f' textcolor rgb '#555555'\n",
            script_quote(script->arena, layout->note_lines.items[i]),
            0.9 * LAYOUT_LINE * ((double)(layout->note_lines.count - i) - 0.2) / layout->height,
            NOTE_SIZE * LAYOUT_FONT);
}

// script.c draws a key on top, since gnuplot's own does not keep within the picture.
static void write_key(const Script *script) {
  const Layout *layout = &script->layout;
  if (layout->key != KEY_RIGHT)
    fputs("unset key\n", script->out);
  else
    fprintf(script->out, "set key outside right top Left reverse samplen 2 spacing 1.2 %s title %s\n",
            script->chart->is_upright ? "invert" : "", script_quote(script->arena, script->chart->series.label));
}

// The label of x has a place of its own too, since gnuplot misjudges the height of slanted names.
static void write_labels(const Script *script) {
  const Chart *chart = script->chart;
  const Layout *layout = &script->layout;
  const char *along = chart->x.label, *up = chart->kind == CHART_HEAT ? chart->series.label : chart->value_label;
  if (chart->kind == CHART_STALLS && !chart->is_upright) {
    along = chart->value_label;
    up = chart->x.label;
  }
  if (chart->is_upright && chart->member_names && *along)
    along = arena_printf(script->arena, "%s, each with %s", along, chart->member_names);
  fprintf(script->out, "set label %s at graph 0.5, screen %.4f center\n", script_quote(script->arena, along),
          LAYOUT_LINE * (0.7 + (double)layout->note_lines.count) / layout->height);
  fprintf(script->out, "set ylabel %s\n", script_quote(script->arena, up));
}

static void write_picture_frame(const Script *script) {
  const Layout *layout = &script->layout;
  write_picture_terminal(script);
  write_title_and_notes(script);
  fprintf(script->out, "set tmargin at screen %.4f\nset bmargin at screen %.4f\n", 1 - layout->top / layout->height,
          layout->bottom / layout->height);
  if (layout->left > 0) fprintf(script->out, "set lmargin at screen %.4f\n", layout->left / layout->width);
  if (script->canvas.format == PICTURE_SVG) fputs("set xtics offset 0,0.4\n", script->out); // its lines are higher
  write_labels(script);
  write_key(script);
  fputs("set border 3 back lc rgb '#777777'\n"
        "set tics nomirror out scale 0.5 textcolor rgb '#222222'\n"
        "set grid ytics back lt 1 lc rgb '#E6E6E6'\n"
        "unset colorbox\n"
        "set palette defined (0 '#440154', 1 '#414487', 2 '#2A788E', 3 '#22A884', 4 '#7AD151', 5 '#FDE725')\n",
        script->out);
}

void script_write_frame(const Script *script) {
  fputs("set encoding utf8\n", script->out);
  if (script_is_text(script))
    fprintf(script->out,
            "set terminal dumb nofeed noenhanced size %d,%d\nunset key\nset border 3\nset tics nomirror scale 0\n",
            script->canvas.columns, TEXT_ROWS);
  else
    write_picture_frame(script);
}

void script_write_colour_box(const Script *script, const char *label, AxisRange range) {
  const Layout *layout = &script->layout;
  double right = 1 - LAYOUT_COLOUR_BOX / layout->width;
  fprintf(script->out, "set rmargin at screen %.4f\n", right);
  fprintf(script->out, "set colorbox user origin screen %.4f, screen %.4f size screen %.4f, screen %.4f\n",
          right + LAYOUT_CHARACTER / layout->width, layout->bottom / layout->height, LAYOUT_FONT / layout->width,
          layout->axis_height / layout->height);
  fprintf(script->out, "set label %s at screen %.4f, graph 0.5 center rotate\n", script_quote(script->arena, label),
          1 - 0.7 * LAYOUT_LINE / layout->width);
  script_write_range(script, "cb", range, 0);
}

void script_write_named_ticks(const Script *script, char axis, const ChartScale *scale, const double *numbers,
                              size_t room) {
  size_t step = divide_up(scale->count, max64(room, 1));
  fprintf(script->out, "set %ctics (", axis);
  for (size_t i = 0; i < scale->count; i += step)
    fprintf(script->out, "%s%s %.17g", i ? ", " : "", script_quote_tick(script->arena, scale->names[i]),
            numbers ? numbers[i] : (double)i);
  fputs(")", script->out);
  if (axis == 'x' && script->layout.slant) fprintf(script->out, " rotate by %d right", script->layout.slant);
  fputc('\n', script->out);
}

// The ticks with numbers that fit along an axis of a picture.
static double tick_room(const Script *script, const char *axis) {
  return fmax(*axis == 'x' ? script->layout.axis_width / X_TICK_PITCH : script->layout.axis_height / Y_TICK_PITCH, 2.5);
}

static void write_log_ticks(const Script *script, const char *axis, AxisRange range) {
  static const double STEPS[] = {1, 2, 5, 1.5, 3, 7}; // in each decade, as many from the start as there is room for
  double decades = log10(range.most / range.least), room = script_is_text(script) ? 10 : tick_room(script, axis);
  size_t steps = decades > fmax(room / 3, 2)                    ? 1
                 : decades * 7 > room || script_is_text(script) ? 3
                                                                : LENGTH(STEPS),
         count = 0;
  int stride = (int)ceil(decades / room);
  fprintf(script->out, "set %stics (", axis);
  for (int power = (int)floor(log10(range.least)); power <= (int)ceil(log10(range.most)); power += stride)
    for (size_t i = 0; i < steps; i++) {
      double tick = STEPS[i] * pow(10, power);
      fprintf(script->out, "%s'%g' %g", count++ ? ", " : "", tick, tick);
    }
  fputs(")\n", script->out);
}

// The least of 1, 2, 5, 10 and so on that leaves the numbers room.
static double tick_step(const Script *script, const char *axis, double span) {
  double least = span / fmin(tick_room(script, axis), 10), unit = pow(10, floor(log10(least)));
  return unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
}

// A logarithmic axis that spans little gets the ticks of a linear one.
static void write_ends(const Script *script, const char *axis, AxisRange range, double from, double to) {
  AxisRange drawn = {.least = range.is_least_fixed ? range.least : from, .most = range.is_most_fixed ? range.most : to};
  if (range.is_log) fprintf(script->out, "set logscale %s 2\n", axis);
  fprintf(script->out, "set %srange [%.17g:%.17g]\n", axis, drawn.least, drawn.most);
  fprintf(script->out, "set format %s '%s'\n", axis, range.most < 1e9 ? "%.10g" : "%g");
  double step = tick_step(script, axis, drawn.most - drawn.least);
  if (range.is_log && (drawn.most > 3 * drawn.least || script_is_text(script)))
    write_log_ticks(script, axis, drawn);
  else if (!script_is_text(script))
    fprintf(script->out, "set %stics %s %.17g\n", axis, range.is_log ? "nologscale" : "", step);
}

void script_write_range(const Script *script, const char *axis, AxisRange range, double margin) {
  if (range.is_log) {
    double factor = range.most > range.least ? pow(range.most / range.least, margin) : 2;
    write_ends(script, axis, range, range.least / factor, range.most * factor);
  } else {
    double room = range.most > range.least ? margin * (range.most - range.least) : fmax(fabs(range.most), 1) / 2;
    write_ends(script, axis, range, range.least - room, range.most + room);
  }
}

double script_value_floor(const Script *script) {
  AxisRange range = script->chart->value_range;
  return range.is_least_fixed ? range.least : range.is_log ? range.least / 2 : fmin(range.least, 0);
}

void script_write_value_range(const Script *script, double margin) {
  AxisRange range = script->chart->value_range;
  double bottom = script_value_floor(script), top = fmax(range.most, script->chart->is_ratio ? 1 : 0);
  if (range.is_log && script->chart->kind == CHART_LINES)
    script_write_range(script, "y", range, margin);
  else if (range.is_log)
    write_ends(script, "y", range, bottom, top * pow(top / bottom, margin));
  else
    write_ends(script, "y", range, bottom, top > bottom ? top + margin * (top - bottom) : 1);
}
