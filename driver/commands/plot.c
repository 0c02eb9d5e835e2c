// `warpfarm plot`: a picture of a result file, in the terminal or as SVG, PNG or PDF.
#include "driver/process/command.h"

#include "analysis/plot/figure.h"
#include "analysis/plot/layout.h"
#include "analysis/plot/request.h"
#include "analysis/plot/terminal.h"
#include "analysis/query/formula.h"
#include "driver/process/replace.h"
#include "driver/store/overwrite.h"
#include "driver/store/results_sheet.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { X, Y, Z, BY, KIND, WHERE, COMBINE, MAX, MIN, TITLE, BASELINE, UNCONSTRAINED, OUTPUT };
// Those that only a picture takes.
enum {
  SIZE = OUTPUT + 1,
  FONT_SIZE,
  KEY,
  NOTES,
  X_LABEL,
  Y_LABEL,
  Z_LABEL,
  X_RANGE,
  Y_RANGE,
  Z_RANGE,
  X_SCALE,
  Y_SCALE,
  Z_SCALE,
  FLAG_COUNT
};
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [X] = {"-x", "COL", "the column along the bottom", false},
    [Y] = {"-y", "COL", "the column up the side, or `stalls`; the default is the speed", false},
    [Z] = {"-z", "COL", "the colour of a heat map, or with --kind pareto a third goal", false},
    [BY] = {"--by", "COL", "a line, a bar or a colour for each of its values", false},
    [KIND] = {"--kind", "lines|bars|heat|pareto|stalls", "the default follows from the columns", false},
    [WHERE] = {"--where", "SQL", "plot only the points that meet this", false},
    [COMBINE] = {"--combine", "geomean|mean|min|max", "what to make of points that differ in other columns", false},
    [MAX] = {"--max", "COL", "on a Pareto plot, more of this is better", true},
    [MIN] = {"--min", "COL", "on a Pareto plot, less of this is better", true},
    [TITLE] = {"--title", "TEXT", "in place of the columns' names", false},
    [BASELINE] = BASELINE_FLAG,
    [UNCONSTRAINED] = UNCONSTRAINED_FLAG,
    [OUTPUT] = {"-o", "FILE.svg|png|pdf", "without it, the plot is text, and the options below do not apply", false},
    [SIZE] = {"--size", "WxH", "on paper, with a unit: 3.3x2in, 18x6cm; also mm, pt and px", false},
    [FONT_SIZE] = {"--font-size", "POINTS", "the default is 8 in a PDF or with --size", false},
    [KEY] = {"--key", "right|top|none", "where the series are named", false},
    [NOTES] = {"--notes", "inside|outside", "outside, the default in a PDF or with --size, prints them for a caption",
               false},
    [X_LABEL] = {"--x-label", "TEXT", "in place of the column's name, or `none`", false},
    [Y_LABEL] = {"--y-label", "TEXT", "the same for -y", false},
    [Z_LABEL] = {"--z-label", "TEXT", "the same for -z", false},
    [X_RANGE] = {"--x-range", "LOW..HIGH", "the ends of the axis; one may be left out", false},
    [Y_RANGE] = {"--y-range", "LOW..HIGH", "the same for -y; a bar that is cut short gets its value", false},
    [Z_RANGE] = {"--z-range", "LOW..HIGH", "the same for -z", false},
    [X_SCALE] = {"--x-scale", "linear|log", "the default follows from the values", false},
    [Y_SCALE] = {"--y-scale", "linear|log", "the same for -y", false},
    [Z_SCALE] = {"--z-scale", "linear|log", "the same for -z", false}};

static PlotRequest read_request(const Arguments *arguments) {
  Texts maximised = arguments->flags[MAX], minimised = arguments->flags[MIN];
  return (PlotRequest){.x = command_flag(arguments, X),
                       .y = command_flag(arguments, Y),
                       .z = command_flag(arguments, Z),
                       .by = command_flag(arguments, BY),
                       .kind = command_flag(arguments, KIND),
                       .combine = command_flag(arguments, COMBINE),
                       .where = command_flag(arguments, WHERE),
                       .baseline = command_flag(arguments, BASELINE),
                       .title = command_flag(arguments, TITLE),
                       .maximised = {.items = maximised.items, .count = maximised.count},
                       .minimised = {.items = minimised.items, .count = minimised.count}};
}

static AxisRequest read_axis(const Arguments *arguments, size_t axis) {
  return (AxisRequest){command_flag(arguments, X_LABEL + axis), command_flag(arguments, X_RANGE + axis),
                       command_flag(arguments, X_SCALE + axis)};
}

static bool read_figure(const Arguments *arguments, FigureRequest *figure, Error *error) {
  for (size_t flag = SIZE; flag < FLAG_COUNT; flag++)
    if (command_flag(arguments, flag) && !command_flag(arguments, OUTPUT))
      return error_set(error, "%s is for a picture; add -o FILE.pdf, .svg or .png", FLAGS[flag].name);
  *figure = (FigureRequest){.size = command_flag(arguments, SIZE),
                            .font_size = command_flag(arguments, FONT_SIZE),
                            .key = command_flag(arguments, KEY),
                            .notes = command_flag(arguments, NOTES),
                            .x = read_axis(arguments, X),
                            .y = read_axis(arguments, Y),
                            .z = read_axis(arguments, Z)};
  return true;
}

static bool read_format(const char *path, PictureFormat *format, Error *error) {
  const char *suffix = path ? strrchr(path, '.') : NULL;
  if (!path)
    *format = PICTURE_TEXT;
  else if (suffix && !strcasecmp(suffix, ".svg"))
    *format = PICTURE_SVG;
  else if (suffix && !strcasecmp(suffix, ".png"))
    *format = PICTURE_PNG;
  else if (suffix && !strcasecmp(suffix, ".pdf"))
    *format = PICTURE_PDF;
  else
    return error_at(error, path, 0, "-o takes a name that ends in .svg, .png or .pdf; without -o the plot is text");
  return true;
}

static int terminal_columns(void) {
  struct winsize size = {0};
  int64_t columns = 80;
  const char *text = getenv("COLUMNS");
  if (!(text && text_to_integer(text, &columns)) && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_col)
    columns = size.ws_col;
  return (int)fmin(fmax((double)columns, 50), 120);
}

static bool prepare_columns(ResultsSheet *file, const Arguments *arguments, PlotRequest *request, Error *error) {
  GoalNames of_search = {0};
  if (!results_sheet_recall_search(file, !command_flag(arguments, UNCONSTRAINED), &of_search, error)) return false;
  plot_request_default_to_search(arguments->arena, request, of_search);
  const char *const texts[] = {[X] = request->x, [Y] = request->y, [Z] = request->z, [BY] = request->by};
  for (size_t flag = X; flag <= BY; flag++)
    if (!formula_add_column(&file->points, FLAGS[flag].name, texts[flag], error)) return false;
  if (plot_request_may_mean_front(&file->points.table, request))
    command_warn("-z makes a heat map; for a Pareto front with -z as its colour, add --kind pareto");
  return true;
}

// A title that the user gave stays in the picture.
static ExitStatus write_picture(const Arguments *arguments, const Chart *chart, Canvas canvas, bool has_caption) {
  Arena *arena = arguments->arena;
  Chart drawn = has_caption ? chart_without_caption(*chart) : *chart;
  if (command_flag(arguments, TITLE)) drawn.title = chart->title;
  Layout layout = layout_make(arena, &drawn, canvas);
  if (drawn.kind == CHART_STALLS && !layout_names_all_bars(&layout, &drawn)) {
    drawn.is_upright = true;
    layout = layout_make(arena, &drawn, canvas);
  }
  Drawing drawing;
  Error error;
  if (!layout_check(&layout, &error)) return command_fail(EXIT_BAD_INPUT, &error);
  if (!layout_names_all_bars(&layout, &drawn))
    command_warn("only some bars have room for their names; give a larger --size or a smaller --font-size");
  if (!gnuplot_draw(arena, &drawn, canvas, &drawing, &error) ||
      !replace_file(command_flag(arguments, OUTPUT), drawing.bytes, drawing.size, &error))
    return command_fail(EXIT_ERROR, &error);
  if (has_caption && !command_flag(arguments, TITLE)) prose_print_line(arena, stdout, "%s.", chart->title);
  for (size_t i = 0; has_caption && i < chart->notes.count; i++)
    prose_print_line(arena, stdout, "%s", chart->notes.items[i]);
  return EXIT_DONE;
}

static ExitStatus run(const Arguments *arguments) {
  Arena *arena = arguments->arena;
  const char *path = command_flag(arguments, OUTPUT);
  const char *const *input = arguments->operands.items;
  PlotRequest request = read_request(arguments);
  Canvas canvas = {.columns = terminal_columns()};
  FigureRequest figure;
  bool has_caption;
  ResultsSheet file;
  Chart chart;
  Error error;
  if (!read_format(path, &canvas.format, &error) || !read_figure(arguments, &figure, &error) ||
      !figure_read_canvas(arena, &figure, &canvas, &has_caption, &error) ||
      (path && !overwrite_check_side_file(path, input, 1, &error)))
    return command_fail(EXIT_BAD_INPUT, &error);
  bool ok = results_sheet_open_designs(arena, *input, request.baseline, &file, &error) &&
            prepare_columns(&file, arguments, &request, &error) &&
            plot_request_chart(file.tables, &request, &chart, &error) &&
            (!path || figure_set_axes(arena, &figure, &chart, &error));
  results_close(&file.results);
  if (!ok) return command_fail(EXIT_BAD_INPUT, &error);
  if (path) return write_picture(arguments, &chart, canvas, has_caption);
  return terminal_print(arena, &chart, canvas.columns, stdout, &error) ? EXIT_DONE : command_fail(EXIT_ERROR, &error);
}

const Command command_plot = {
    .name = "plot",
    .operands = "OUT.h5",
    .summary = "Plot a result file, in the terminal or as SVG, PNG or PDF",
    .details = "Where other parameters still vary, a value is the geometric mean over them, and the plot says so.\n"
               "A COL may be a formula of columns, such as 'energy_uj * time_us'.\n\n"
               "Examples:\n"
               "  warpfarm plot out.h5 -x sms -y time_us --by schedulers                 lines\n"
               "  warpfarm plot out.h5 -x workload --by policy --baseline policy=lrr     bars, with a mean\n"
               "  warpfarm plot out.h5 -x sms -y ilp -z ipc -o heat.png                  a heat map\n"
               "  warpfarm plot out.h5 -x area_mm2 -y time_us -o front.svg               a Pareto front\n"
               "  warpfarm plot out.h5 -x ilp -y stalls --where 'sms = 16'               stacked stalls\n"
               "  warpfarm plot out.h5 --kind pareto -x area_mm2 -y time_us -z power_w --size 3.3x2.4in -o front.pdf\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .run = run};
