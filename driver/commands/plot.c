// `warpfarm plot`: a picture of a result file, in the terminal or as SVG or PNG.
#include "driver/process/command.h"

#include "analysis/plot/gnuplot.h"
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

enum { X, Y, Z, BY, KIND, WHERE, COMBINE, MAX, MIN, TITLE, BASELINE, OUTPUT, FLAG_COUNT };
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [X] = {"-x", "COL", "the column along the bottom", false},
    [Y] = {"-y", "COL", "the column up the side, or `stalls`; the default is the speed", false},
    [Z] = {"-z", "COL", "the colour of a heat map", false},
    [BY] = {"--by", "COL", "a line, a bar or a colour for each of its values", false},
    [KIND] = {"--kind", "lines|bars|heat|pareto|stalls", "the default follows from the columns", false},
    [WHERE] = {"--where", "SQL", "plot only the points that meet this", false},
    [COMBINE] = {"--combine", "geomean|mean|min|max", "what to make of points that differ in other columns", false},
    [MAX] = {"--max", "COL", "on a Pareto plot, more of this is better", true},
    [MIN] = {"--min", "COL", "on a Pareto plot, less of this is better", true},
    [TITLE] = {"--title", "TEXT", "in place of the columns' names", false},
    [BASELINE] = BASELINE_FLAG,
    [OUTPUT] = {"-o", "FILE.svg|png", "without it, the plot is text", false}};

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

static bool read_format(const char *path, PictureFormat *format, Error *error) {
  const char *suffix = path ? strrchr(path, '.') : NULL;
  if (!path)
    *format = PICTURE_TEXT;
  else if (suffix && !strcasecmp(suffix, ".svg"))
    *format = PICTURE_SVG;
  else if (suffix && !strcasecmp(suffix, ".png"))
    *format = PICTURE_PNG;
  else
    return error_at(error, path, 0, "-o takes a name that ends in .svg or .png; without -o the plot is text");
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

static bool add_formulas(Sheet *points, const Arguments *arguments, Error *error) {
  for (size_t flag = X; flag <= BY; flag++)
    if (!formula_add_column(points, FLAGS[flag].name, command_flag(arguments, flag), error)) return false;
  return true;
}

static ExitStatus run(const Arguments *arguments) {
  Arena *arena = arguments->arena;
  const char *path = command_flag(arguments, OUTPUT);
  const char *const *input = arguments->operands.items;
  PlotRequest request = read_request(arguments);
  Canvas canvas = {.columns = terminal_columns()};
  ResultsSheet file;
  Chart chart;
  Drawing drawing;
  Error error;
  if (!read_format(path, &canvas.format, &error) || (path && !overwrite_check_side_file(path, input, 1, &error)))
    return command_fail(EXIT_BAD_INPUT, &error);
  bool ok = results_sheet_open_designs(arena, *input, request.baseline, &file, &error) &&
            add_formulas(&file.points, arguments, &error) && plot_request_chart(file.tables, &request, &chart, &error);
  results_close(&file.results);
  if (!ok) return command_fail(EXIT_BAD_INPUT, &error);
  ok = path ? gnuplot_draw(arena, &chart, canvas, &drawing, &error) &&
                  replace_file(path, drawing.bytes, drawing.size, &error)
            : terminal_print(arena, &chart, canvas.columns, stdout, &error);
  return ok ? EXIT_DONE : command_fail(EXIT_ERROR, &error);
}

const Command command_plot = {
    .name = "plot",
    .operands = "OUT.h5",
    .summary = "Plot a result file, in the terminal or as SVG or PNG",
    .details = "Where other parameters still vary, a value is the geometric mean over them, and the plot says so.\n"
               "A COL may be a formula of columns, such as 'energy_uj * time_us'.\n\n"
               "Examples:\n"
               "  warpfarm plot out.h5 -x sms -y time_us --by schedulers                 lines\n"
               "  warpfarm plot out.h5 -x workload --by policy --baseline policy=lrr     bars, with a mean\n"
               "  warpfarm plot out.h5 -x sms -y ilp -z ipc -o heat.png                  a heat map\n"
               "  warpfarm plot out.h5 -x area_mm2 -y time_us -o front.svg               a Pareto front\n"
               "  warpfarm plot out.h5 -x ilp -y stalls --where 'sms = 16'               stacked stalls\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .run = run};
