// The sections of a report, in their order. The page's policy forbids every load from elsewhere.
// Its size does not grow with the sweep: the table has the best rows and the front, and plots are thinned.
#include "analysis/report/page.h"

#include "analysis/plot/gnuplot.h"
#include "analysis/query/design_table.h"
#include "analysis/report/figures.h"
#include "analysis/report/findings.h"
#include "analysis/report/html.h"
#include "sim/base/bits.h"
#include <string.h>

// Of the table of designs.
enum {
  TOP_ROWS = 200,
  FRONT_ROWS = HTML_ROW_LIMIT - TOP_ROWS,
  CELL_LIMIT = 20000,
  COLUMNS_BESIDE_CHOICES = 10, // roughly
  DERIVED_LIMIT = 16
};
enum { SHARE_ROWS = 24, JOB_BYTES = 50000 };

static const char HEAD[] = "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                           "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n";

static void put_opening(Html html, const Study *study, const PageSource *source) {
  Arena *arena = html.arena;
  Tally statuses = study_tally(study, "status");
  Phrases outcomes = {0};
  for (size_t i = 0; i < statuses.counts.count; i++)
    prose_add(arena, &outcomes, "%s %s", prose_count(arena, statuses.counts.items[i].count, ""),
              statuses.counts.items[i].word);
  Columns choices = sheet_choices(study->points);
  html_line(html, "<title>", source->title, "</title>\n");
  html_line(html, "<h1>", source->title, "</h1>\n");
  html_line(html, "<p class=\"note\">", prose_count(arena, study->points->table.row_count, "simulated point"), "");
  if (study->question.where) html_line(html, " where <code>", study->question.where, "</code>");
  if (choices.count) html_line(html, ", over ", prose_names(arena, choices), "");
  if (outcomes.count) html_line(html, ": ", prose_list(arena, outcomes), "");
  fputs(". Area, power and energy are first-order estimates.</p>\n", html.out);
  if (source->unpriced) html_line(html, "<p><b>", source->unpriced, "</b></p>\n");
  if (source->gap) html_line(html, "<p><b>", source->gap, ", so the findings may change.</b></p>\n");
}

// What stands between STRESS and STRESS_END is bold.
static void put_sentence(Html html, const char *sentence) {
  char *rest = arena_printf(html.arena, "%s", prose_label(html.arena, sentence, HTML_LINE_CHARACTERS));
  for (char *start, *end; (start = strstr(rest, STRESS)) && (end = strstr(start, STRESS_END));) {
    *start = *end = '\0';
    html_line(html, "", rest, "");
    html_line(html, "<b>", start + strlen(STRESS), "</b>");
    rest = end + strlen(STRESS_END);
  }
  html_line(html, "", rest, "");
}

static void put_finding(Html html, const char *heading, Phrases sentences) {
  if (!sentences.count) return;
  bool is_list = sentences.count > 1;
  fprintf(html.out, "<h3>%s</h3>\n%s", heading, is_list ? "<ul>\n" : "");
  for (size_t i = 0; i < sentences.count; i++) {
    fputs(is_list ? "<li>" : "<p>", html.out);
    put_sentence(html, sentences.items[i]);
    fputs(is_list ? "</li>\n" : "</p>\n", html.out);
  }
  if (is_list) fputs("</ul>\n", html.out);
}

static void put_shares(Html html, const Regression *regression) {
  if (regression->term_count < 2 || regression->terms->share == 0) return;
  fputs("<table id=\"shares\">\n", html.out);
  for (size_t i = 0; i < min64(regression->term_count, SHARE_ROWS); i++) {
    const FactorTerm *term = &regression->terms[i];
    html_line(html, "<tr><td>", factor_name(term->factor), "");
    if (term->factor->followers.count)
      html_line(html, " <span class=\"note\">with ", prose_names(html.arena, term->factor->followers), "</span>");
    fprintf(html.out, "</td><td class=\"n\">%s</td><td><div class=\"bar\" style=\"width: %.1f%%\"></div></td></tr>\n",
            prose_percent(html.arena, term->share), 100 * term->share);
  }
  fputs("</table>\n", html.out);
}

static void put_findings(Html html, const Study *study) {
  fputs("<h2>Findings</h2>\n", html.out);
  put_finding(html, "The best designs", findings_best(study));
  put_finding(html, "Against the baseline", findings_baseline(study));
  put_finding(html, "Which parameters matter", findings_variance(study));
  put_shares(html, &study->regression);
  put_finding(html, "Where more stops helping", findings_knees(study));
  put_finding(html, "What limits the points", findings_limits(study));
  put_finding(html, "Why some points have no result", findings_not_ok(study));
}

static bool put_figures(Html html, const Study *study, Error *error) {
  Charts charts = figures_make(study);
  if (charts.count) fputs("<h2>Plots</h2>\n", html.out);
  for (size_t i = 0; i < charts.count; i++) {
    const Chart *chart = &charts.items[i];
    Drawing drawing;
    Chart bare = chart_without_caption(*chart);
    if (!gnuplot_draw(html.arena, &bare, (Canvas){.format = PICTURE_SVG}, &drawing, error)) {
      html_line(html, "<p>Plots are missing here: ", error->message, ".</p>\n");
      return false;
    }
    html_line(html, "<h3>", chart->title, "</h3>\n<figure>\n");
    html_svg(html, drawing.bytes, i);
    html_line(html, "<figcaption>", prose_join(html.arena, chart->notes, " "), "</figcaption>\n</figure>\n");
  }
  return true;
}

// The designs that the table has room for, best first.
typedef struct {
  Rows rows;
  Cell *front_marks; // for each row, "yes" if it is on the front
  size_t top;        // so many of the best are shown
  size_t front_step; // and one in so many of the front
} ShownDesigns;

static ShownDesigns choose_designs(const Study *study) {
  size_t room = CELL_LIMIT / (study->choices.count + COLUMNS_BESIDE_CHOICES), count = study->sorted.count;
  ShownDesigns shown = {.rows.rows = arena_alloc(study->arena, HTML_ROW_LIMIT, sizeof(uint32_t)),
                        .front_marks = arena_alloc(study->arena, HTML_ROW_LIMIT, sizeof(Cell)),
                        .top = count <= min64(room, HTML_ROW_LIMIT) ? count : min64(room / 2, TOP_ROWS),
                        .front_step = divide_up(study->front.count, min64(room / 2, FRONT_ROWS))};
  for (size_t i = 0, on_front = 0; i < count; i++) { // the front is in the same order
    bool is_on_front = on_front < study->front.count && study->front.rows[on_front] == study->sorted.rows[i];
    if (i < shown.top || (is_on_front && on_front % shown.front_step == 0)) {
      shown.front_marks[shown.rows.count].word = is_on_front ? "yes" : NULL;
      shown.rows.rows[shown.rows.count++] = study->sorted.rows[i];
    }
    on_front += is_on_front;
  }
  return shown;
}

// The column `front` stands between the metrics and the derived parameters.
static Table tabulate_designs(const Study *study, const ShownDesigns *shown) {
  static const char *const ALWAYS_SHOWN[] = {"speedup", "time_us", "area_mm2", "power_w", "ipc"};
  Arena *arena = study->arena;
  Phrases metrics = {0};
  *VECTOR_ADD(arena, metrics, 1) = study->goal.column->name;
  for (size_t i = 0; i < LENGTH(ALWAYS_SHOWN); i++) *VECTOR_ADD(arena, metrics, 1) = ALWAYS_SHOWN[i];
  if (study->designs.workloads.count == 1) *VECTOR_ADD(arena, metrics, 1) = "bottleneck";
  Table table = design_table_make(study->selection.all, &study->ranked, shown->rows, metrics, DERIVED_LIMIT);
  table_add(arena, &table,
            (Column){.name = "front",
                     .description = "no other is both as good and as small, and better in one",
                     .kind = VALUE_WORD,
                     .cells = shown->front_marks});
  for (Column *at = &table.columns[table.column_count - 1]; at[-1].origin == ORIGIN_DERIVE; at--) {
    Column front = *at;
    *at = at[-1];
    at[-1] = front;
  }
  return table;
}

static void put_designs(Html html, const Study *study) {
  Arena *arena = html.arena;
  if (!study->sorted.count) return;
  ShownDesigns shown = choose_designs(study);
  const char *all = prose_count(arena, study->sorted.count, study->noun);
  const char *of_front = shown.front_step > 1 ? arena_printf(arena, "one in %zu of those", shown.front_step) : "those";
  fputs("<h2>Designs</h2>\n", html.out);
  html_line(
      html, "<p class=\"note\">",
      shown.top == study->sorted.count
          ? arena_printf(arena, "%s, best first.", all)
          : arena_printf(arena, "Of %s, the best %zu, and %s on the front against area.", all, shown.top, of_front),
      " Click a heading to sort.</p>\n");
  Table table = tabulate_designs(study, &shown);
  html_table(html, &table, "designs");
}

static void put_provenance(Html html, const PageSource *source) {
  fputs("<h2>Provenance</h2>\n<div class=\"rows\"><table>\n", html.out);
  for (size_t i = 0; i < source->facts.column_count; i++) {
    html_line(html, "<tr><th>", source->facts.columns[i].name, "</th>");
    html_cell(html, &source->facts.columns[i], 0, 0);
    fputs("</tr>\n", html.out);
  }
  fputs("</table></div>\n", html.out);
  if (!source->job) {
    fputs("<p>The job could not be read from this file.</p>\n", html.out);
    return;
  }
  html_table(html, &source->workloads, NULL);
  html_table(html, &source->archs, NULL);
  html_text(html, "<h3>The job</h3>\n<pre>", arena_printf(html.arena, "%.*s", JOB_BYTES, source->job), "</pre>\n");
  if (strlen(source->job) > JOB_BYTES)
    fputs("<p class=\"note\">This is its start. <code>warpfarm show</code> prints all of it.</p>\n", html.out);
}

bool page_write(const Study *study, const PageSource *source, FILE *out, Error *error) {
  Html html = {study->arena, out};
  fprintf(out, "%s<style>\n%s</style>\n", HEAD, page_css);
  put_opening(html, study, source);
  put_findings(html, study);
  bool has_figures = put_figures(html, study, error);
  put_designs(html, study);
  put_provenance(html, source);
  fprintf(out, "<script>\n%s</script>\n</html>\n", page_js);
  return has_figures;
}
