#include "driver/farm/fit/report.h"

#include "sim/io/unicode.h"
#include <math.h>
#include <stdlib.h>

static const double OUTLIER_ERROR = 0.05;
static const double POOR_ERROR = 0.1; // a median
enum { OUTLIER_LIMIT = 10, LINE_WIDTH = 100, TITLE_LIMIT = 100, COMMENT_COLUMN = 38, ALL_METRICS = ERROR_GROUP_LIMIT };

static const Arch *base_of(const Fit *fit) { return fit->measured->space.inputs.archs.items; }
static const char *name_of(const Fit *fit, size_t index) { return fit->varied->items[index].param->name; }
static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static bool is_at_bound(const Fit *fit, size_t index) {
  const Varied *varied = &fit->varied->items[index];
  double value = fit_value(fit, index);
  return fit_has_moved(fit, index) && (value == varied->low || value == varied->high);
}

// One standard deviation, in the parameter's unit.
static const char *uncertainty_of(Arena *arena, const Fit *fit, size_t index) {
  double size = fit_value(fit, index) + fit->varied->unknowns[index].shift;
  double deviation = fit->certainties[index].joint_deviation * size;
  return arena_printf(arena, deviation < 10 ? "%.2g" : "%.0f", deviation);
}

// Why the data do not determine a parameter, or NULL if they do.
static const char *doubt_of(Arena *arena, const Fit *fit, size_t index) {
  const Varied *varied = &fit->varied->items[index];
  const Certainty *certainty = &fit->certainties[index];
  if (is_at_bound(fit, index)) return arena_printf(arena, "at a bound of %.10g..%.10g", varied->low, varied->high);
  switch (certainty->kind) {
  case CERTAINTY_NO_EFFECT: return "no effect";
  case CERTAINTY_WEAK: return "too little effect";
  case CERTAINTY_ONE_SIDED: return "bounded on one side only";
  case CERTAINTY_CONFOUNDED: return arena_printf(arena, "indistinguishable from %s", name_of(fit, certainty->rival));
  case CERTAINTY_ENTANGLED: return "indistinguishable from several others together";
  default: return NULL;
  }
}

typedef struct {
  size_t item;
  double size;
} Miss;

static int compare_misses(const void *first, const void *second) {
  const Miss *a = first, *b = second;
  if (a->size != b->size) return a->size > b->size ? -1 : 1;
  return a->item < b->item ? -1 : 1;
}

// As a count of instructions does.
static bool always_matches(const Fit *fit, size_t metric) {
  for (size_t i = 0; i < fit->measured->items.count; i++)
    if (fit->measured->items.items[i].metric == metric && (fit->errors_before[i] != 0 || fit->errors_after[i] != 0))
      return false;
  return true;
}

// The errors of one metric or of all, the largest first. Metrics that always match would only dilute the others.
static Miss *rank_misses(Arena *arena, const Fit *fit, const double *errors, size_t metric, size_t *count) {
  const Measured *measured = fit->measured;
  bool is_ranked[ERROR_GROUP_LIMIT];
  for (size_t i = 0; i < measured->metrics.count; i++)
    is_ranked[i] = metric == ALL_METRICS ? !always_matches(fit, i) : i == metric;
  Miss *misses = arena_alloc(arena, measured->items.count, sizeof *misses);
  *count = 0;
  for (size_t i = 0; i < measured->items.count; i++)
    if (is_ranked[measured->items.items[i].metric])
      misses[(*count)++] = (Miss){i, fabs(fit_relative_error(&measured->items.items[i], errors[i]))};
  qsort(misses, *count, sizeof *misses, compare_misses);
  if (!*count) *count = 1; // all match, which one miss of size 0 says
  return misses;
}

static double mean_of(const Miss *misses, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += misses[i].size;
  return sum / (double)count;
}

static double median_error(Arena *arena, const Fit *fit, const double *errors) {
  size_t count;
  const Miss *misses = rank_misses(arena, fit, errors, ALL_METRICS, &count);
  return (misses[count / 2].size + misses[(count - 1) / 2].size) / 2;
}

static double mean_error(Arena *arena, const Fit *fit, const double *errors) {
  size_t count;
  const Miss *misses = rank_misses(arena, fit, errors, ALL_METRICS, &count);
  return mean_of(misses, count);
}

// YAML has more line ends than C. `quote` takes the place of each single quote.
static void write_on_one_line(Arena *arena, const char *text, const char *quote, FILE *out) {
  for (text = unicode_valid(arena, text); *text; text++) {
    bool is_wide_end = !strncmp(text, "\u2028", 3) || !strncmp(text, "\u2029", 3);
    bool is_wide_control = text[0] == '\xc2' && (unsigned char)text[1] < 0xa0;
    if (*text == '\'')
      fputs(quote, out);
    else
      fputc(is_wide_end || is_wide_control || (unsigned char)*text < ' ' || *text == '\x7f' ? ' ' : *text, out);
    text += is_wide_end ? 2 : is_wide_control;
  }
}

static void write_comment(Arena *arena, const char *text, FILE *out) {
  fputs("# ", out);
  write_on_one_line(arena, text, "'", out);
  fputc('\n', out);
}

static void write_value(Arena *arena, const Fit *fit, const Param *param, const char *origin, FILE *out) {
  char buffer[VALUE_TEXT_SIZE];
  const char *value = value_text(machine_get(&fit->machine, param), buffer);
  fprintf(out, "%-*s ", COMMENT_COLUMN - 1, arena_printf(arena, "%s: %s", param->name, value));
  write_comment(arena, origin, out);
}

// Folders are left out, so that the arch does not depend on where it was made.
static const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static const char *table_name(const Fit *fit) { return file_name(fit->measured->path); }

static void write_fitted(Arena *arena, const Fit *fit, size_t index, FILE *out) {
  const Varied *varied = &fit->varied->items[index];
  const char *doubt = doubt_of(arena, fit, index);
  write_value(arena, fit, varied->param,
              arena_printf(arena, "fitted to %s: +-%s, was %.10g%s%s", table_name(fit),
                           uncertainty_of(arena, fit, index), varied->base, doubt ? "; " : "", doubt ? doubt : ""),
              out);
}

// The parameter's index among the varied, or their number.
static size_t find_varied(const Fit *fit, const Param *param) {
  size_t index = 0;
  while (index < fit->varied->count && fit->varied->items[index].param != param) index++;
  return index;
}

static void write_kept(Arena *arena, const Fit *fit, const Origins *origins, bool from_device, FILE *out) {
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    size_t index = find_varied(fit, param);
    bool is_varied = index < fit->varied->count;
    if ((is_varied && fit_has_moved(fit, index)) || origins_is_device(origins, param) != from_device) continue;
    const char *origin = origins_text(origins, param), *doubt = is_varied ? doubt_of(arena, fit, index) : NULL;
    if (doubt) origin = arena_printf(arena, "%s" ORIGINS_DOUBT "%s", origin, doubt);
    if (is_varied && !doubt)
      origin =
          arena_printf(arena, "%s; confirmed by %s: +-%s", origin, table_name(fit), uncertainty_of(arena, fit, index));
    write_value(arena, fit, param, origin, out);
  }
}

// The base's title names the card.
static void write_title(Arena *arena, const char *base_title, FILE *out) {
  static const char prefix[] = "Fitted: ";
  if (!strncmp(base_title, prefix, strlen(prefix))) base_title += strlen(prefix);
  const char *title = arena_printf(arena, "%s%.*s", prefix, TITLE_LIMIT, *base_title ? base_title : "an arch");
  fputs("title: '", out);
  write_on_one_line(arena, title, "''", out);
  fputs("'\n", out);
}

void report_write_arch(Arena *arena, const Fit *fit, const Origins *origins, FILE *out) {
  write_comment(arena,
                arena_printf(arena, REPORT_ARCH_MARK " from %s and %s. The mean error went from %.2f%% to %.2f%%.",
                             file_name(fit->measured->job.archs.items->text), table_name(fit),
                             100 * mean_error(arena, fit, fit->errors_before),
                             100 * mean_error(arena, fit, fit->errors_after)),
                out);
  write_title(arena, base_of(fit)->title, out);
  if (base_of(fit)->sm) fprintf(out, "aliases: [sm_%u]\n", base_of(fit)->sm);
  fputc('\n', out);
  for (size_t i = 0; i < fit->varied->count; i++)
    if (fit_has_moved(fit, i)) write_fitted(arena, fit, i, out);
  write_kept(arena, fit, origins, true, out);
  fputc('\n', out);
  write_kept(arena, fit, origins, false, out);
}

static void print_errors(Arena *arena, const Fit *fit, const char *title, const double *errors, FILE *out) {
  size_t count;
  const Miss *misses = rank_misses(arena, fit, errors, ALL_METRICS, &count);
  fprintf(out, "  %-16s %8.2f%% %8.2f%% %8.2f%%\n", title, 100 * mean_of(misses, count),
          100 * median_error(arena, fit, errors), 100 * misses->size);
}

static void print_metric_errors(Arena *arena, const Fit *fit, FILE *out) {
  const double *errors[] = {fit->errors_before, fit->errors_after, fit->errors_unseen};
  fprintf(out, "\n%-28s %9s %9s%s\n", "Mean error of", "before", "after", errors[2] ? "  cross-validated" : "");
  for (size_t metric = 0; metric < fit->measured->metrics.count; metric++) {
    if (always_matches(fit, metric)) continue;
    fprintf(out, "  %-26s", fit->measured->metrics.items[metric]->name);
    for (size_t i = 0, count; i < 3 && errors[i]; i++) {
      const Miss *misses = rank_misses(arena, fit, errors[i], metric, &count);
      fprintf(out, " %8.2f%%", 100 * mean_of(misses, count));
    }
    fputc('\n', out);
  }
}

static void print_moved(Arena *arena, const Fit *fit, FILE *out) {
  size_t moved = 0, doubtful = 0;
  for (size_t i = 0; i < fit->varied->count; i++) {
    if (!fit_has_moved(fit, i)) continue;
    const char *doubt = doubt_of(arena, fit, i);
    doubtful += doubt != NULL;
    if (!moved++) fprintf(out, "\n%-32s %9s %9s %8s\n", "Fitted", "from", "to", "+-");
    fprintf(out, "  %-30s %9.10g %9.10g %8s%s%s\n", name_of(fit, i), fit->varied->items[i].base, fit_value(fit, i),
            uncertainty_of(arena, fit, i), doubt ? "  " : "", doubt ? doubt : "");
  }
  if (!moved) fputs("\nThe data give no reason to move a parameter.\n", out);
  if (doubtful)
    fputs("A value with a remark suits these rows, but may be far off for others. Add rows that load it alone.\n", out);
}

static bool is_kept_as(const Fit *fit, size_t index, CertaintyKind kind) {
  return !fit_has_moved(fit, index) && fit->certainties[index].kind == kind;
}

static void print_kept(const Fit *fit, CertaintyKind kind, const char *title, FILE *out) {
  int column = 0;
  for (size_t i = 0; i < fit->varied->count; i++) {
    if (!is_kept_as(fit, i, kind)) continue;
    column += column ? fprintf(out, ",") : fprintf(out, "  %s:", title);
    if (column + (int)strlen(name_of(fit, i)) > LINE_WIDTH) column = fprintf(out, "\n   ");
    column += fprintf(out, " %s", name_of(fit, i));
  }
  if (column) fputc('\n', out);
}

static void print_unmoved(Arena *arena, const Fit *fit, FILE *out) {
  size_t confirmed = 0, unknown = 0;
  for (size_t i = 0; i < fit->varied->count; i++) {
    confirmed += is_kept_as(fit, i, CERTAINTY_DETERMINED);
    unknown += !fit_has_moved(fit, i) && !is_kept_as(fit, i, CERTAINTY_DETERMINED);
  }
  if (confirmed) fputs("\nConfirmed, and left alone\n", out);
  print_kept(fit, CERTAINTY_DETERMINED, "agree with the base", out);
  if (unknown) fputs("\nNot determined by the data, and left alone\n", out);
  print_kept(fit, CERTAINTY_NO_EFFECT, "no effect", out);
  print_kept(fit, CERTAINTY_WEAK, "too little effect", out);
  print_kept(fit, CERTAINTY_ONE_SIDED, "bounded on one side only", out);
  print_kept(fit, CERTAINTY_ENTANGLED, "indistinguishable from several others together", out);
  for (size_t i = 0; i < fit->varied->count; i++)
    if (is_kept_as(fit, i, CERTAINTY_CONFOUNDED)) fprintf(out, "  %s: %s\n", name_of(fit, i), doubt_of(arena, fit, i));
}

static void print_outliers(Arena *arena, const Fit *fit, FILE *out) {
  const Measured *measured = fit->measured;
  size_t count, outliers = 0;
  const Miss *misses = rank_misses(arena, fit, fit->errors_after, ALL_METRICS, &count);
  while (outliers < count && misses[outliers].size > OUTLIER_ERROR) outliers++;
  if (outliers) fprintf(out, "\nStill off by over %.0f%%\n", 100 * OUTLIER_ERROR);
  for (size_t i = 0; i < outliers && i < OUTLIER_LIMIT; i++) {
    const Measurement *item = &measured->items.items[misses[i].item];
    command_print(out, "  %+7.1f%%  %s in %s\n", 100 * fit_relative_error(item, fit->errors_after[misses[i].item]),
                  measured->metrics.items[item->metric]->name, measured_describe(arena, measured, item->row));
  }
  if (outliers > OUTLIER_LIMIT) fprintf(out, "  and %zu more\n", outliers - OUTLIER_LIMIT);
}

void report_print(Arena *arena, const Fit *fit, FILE *out) {
  const Measured *measured = fit->measured;
  command_print(out, "%s: %zu measurement%s in %zu row%s; base: %s\n\n", measured->path, measured->items.count,
                plural(measured->items.count), measured->row_count, plural(measured->row_count),
                measured->job.archs.items->text);
  fprintf(out, "%-18s %9s %9s %9s\n", "Error", "mean", "median", "largest");
  print_errors(arena, fit, "before", fit->errors_before, out);
  print_errors(arena, fit, "after", fit->errors_after, out);
  if (fit->errors_unseen)
    print_errors(arena, fit, "cross-validated", fit->errors_unseen, out);
  else
    fprintf(out, "  (cross-validation needs %d rows)\n", CROSS_VALIDATED_ROWS);
  if (measured->metrics.count > 1) print_metric_errors(arena, fit, out);
  print_moved(arena, fit, out);
  print_unmoved(arena, fit, out);
  print_outliers(arena, fit, out);
  if (median_error(arena, fit, fit->errors_after) > POOR_ERROR)
    fputs("\nThis is a poor match. Check the table's units, and the base's sms, clocks and sizes.\n", out);
}
