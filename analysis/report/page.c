// The sections of a report, in their order. The page's policy forbids every load from elsewhere.
// Its size does not grow with the sweep: only some designs are there to explore, and plots are thinned.
#include "analysis/report/page.h"

#include "analysis/plot/gnuplot.h"
#include "analysis/report/explorer.h"
#include "analysis/report/figures.h"
#include "analysis/report/findings.h"
#include "analysis/report/html.h"
#include "sim/base/bits.h"
#include <string.h>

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
  if (study->sorted.count)
    fputs("<nav><a href=\"#explore\">Explore</a> <a href=\"#plots\">Plots</a> <a "
          "href=\"#provenance\">Provenance</a></nav>\n",
          html.out);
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

static void put_share(Html html, const Study *study, const Curve *curve) {
  const Trend *mean = &curve->mean;
  html_line(html, "<tr><td>", factor_name(curve->factor), "");
  if (curve->factor->followers.count)
    html_line(html, " <span class=\"note\">with ", prose_names(html.arena, curve->factor->followers), "</span>");
  html_line(html, "</td><td>", findings_change(study, trend_rise(mean, mean->lowest, mean->highest)), "");
  fprintf(html.out, "</td><td class=\"n\">%s</td><td><div class=\"bar\" style=\"width: %.1f%%\"></div></td></tr>\n",
          prose_percent(html.arena, curve->share), 100 * curve->share);
}

static void put_shares(Html html, const Study *study) {
  const Curves *curves = &study->curves;
  if (curves->count < 2 || curves->list->share == 0) return;
  fputs("<table id=\"shares\">\n<tr><th>parameter</th><th>worst to best value</th><th colspan=\"2\">share of the "
        "variance</th></tr>\n",
        html.out);
  for (size_t i = 0; i < min64(curves->count, SHARE_ROWS) && curves->list[i].share > 0; i++)
    put_share(html, study, &curves->list[i]);
  fputs("</table>\n", html.out);
}

static void put_findings(Html html, const Study *study) {
  fputs("<h2>Findings</h2>\n", html.out);
  put_finding(html, "The best designs", findings_best(study));
  put_finding(html, "The search", findings_search(study));
  put_finding(html, "Against the baseline", findings_baseline(study));
  put_finding(html, "Which parameters matter", findings_variance(study));
  put_shares(html, study);
  put_finding(html, "Where more stops helping", findings_knees(study));
  put_finding(html, "What limits the points", findings_limits(study));
  put_finding(html, "Why some points have no result", findings_not_ok(study));
}

static bool put_figures(Html html, const Study *study, Error *error) {
  Charts charts = figures_make(study);
  if (charts.count) fputs("<h2 id=\"plots\">Plots</h2>\n", html.out);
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

static void put_provenance(Html html, const PageSource *source) {
  fputs("<h2 id=\"provenance\">Provenance</h2>\n<div class=\"rows\"><table>\n", html.out);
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
  html_table(html, &source->workloads);
  html_table(html, &source->archs);
  html_text(html, "<h3>The job</h3>\n<pre>", arena_printf(html.arena, "%.*s", JOB_BYTES, source->job), "</pre>\n");
  if (strlen(source->job) > JOB_BYTES)
    fputs("<p class=\"note\">This is its start. <code>warpfarm show</code> prints all of it.</p>\n", html.out);
}

bool page_write(const Study *study, const PageSource *source, FILE *out, Error *error) {
  Html html = {study->arena, out};
  fprintf(out, "%s<style>\n%s</style>\n", HEAD, page_css);
  put_opening(html, study, source);
  put_findings(html, study);
  explorer_write(html, study);
  bool has_figures = put_figures(html, study, error);
  put_provenance(html, source);
  if (study->sorted.count) fprintf(out, "<script>\n%s</script>\n", page_js);
  fputs("</html>\n", out);
  return has_figures;
}
