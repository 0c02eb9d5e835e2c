#include "driver/explain/page/page.h"

#include "analysis/report/page.h"
#include "driver/explain/screen_text.h"
#include "driver/explain/shares.h"
#include "sim/base/embedded.h"

enum { KERNELS_WITH_CODE = 10 };
static const double LEAST_SHOWN = 0.005;

static void write_head(Html html, const Screen *screen) {
  fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
        html.out);
  html_line(html, "<title>", screen_title(screen), "</title>\n");
  fprintf(html.out, "<style>\n%s%s</style>\n</head>\n<body>\n", page_css, profile_css);
  html_line(html, "<h1>", screen_title(screen), "</h1>\n");
  const Result *result = &screen->outcome->result;
  fprintf(html.out, "<p>%s, or %.2f &micro;s, for %s. <span class=\"note\">Simulated by warpfarm %s.</span></p>\n",
          screen_counted(screen, result->cycles, "cycle"), value_as_real(screen_metric(screen, "time_us")),
          screen_counted(screen, result->counters.warp_instructions, "warp instruction"), embedded_version);
}

static void write_findings(Html html, const Screen *screen) {
  if (!screen->findings) return;
  fputs("<h2>Findings about the code</h2>\n", html.out);
  if (!screen->findings->count) fputs("<p>None.</p>\n", html.out);
  for (size_t i = 0; i < screen->findings->count; i++) {
    const Finding *finding = &screen->findings->items[i];
    html_line(html, "<div class=\"finding\"><p><b>",
              finding_headline(html.arena, finding, screen->outcome->built.launches > 1), "</b></p>\n");
    html_line(html, "<p>", finding_details(html.arena, finding), "</p></div>\n");
  }
}

static void write_verdict(Html html, const Screen *screen, const Reruns *reruns) {
  html_line(html, "<h2>Verdict on the machine</h2>\n<p>", screen_verdict(screen, reruns), "</p>\n");
  if (!reruns->count) return;
  fputs("<div class=\"rows\"><table>\n<thead><tr><th>rerun</th><th class=\"n\">warp IPC per GPU</th><th>flags</th></tr>"
        "</thead>\n",
        html.out);
  for (size_t i = 0; i < reruns->count; i++) {
    html_line(html, "<tr><td>", reruns->items[i].title, "</td>");
    html_line(html, "<td class=\"n\">", screen_rerun_gain(screen, &reruns->items[i]), "</td>");
    html_line(html, "<td class=\"words\">", screen_rerun_flags(screen, &reruns->items[i]), "</td></tr>\n");
  }
  fputs("</table></div>\n", html.out);
}

static void write_share(Html html, const char *name, double share, const char *colour, const char *meaning) {
  if (share < LEAST_SHOWN) return;
  fprintf(html.out,
          "<tr><td>%s</td><td class=\"n\">%.1f%%</td><td><div class=\"stack\">"
          "<span style=\"width:%.1f%%;background:%s\"></span></div></td>",
          name, 100 * share, 100 * share, listing_colour(colour));
  html_line(html, "<td class=\"words\">", meaning, "</td></tr>\n");
}

static void write_stalls(Html html, const Screen *screen) {
  const Cost *total = profile_total(screen->profile);
  WarpStall ranked[WARP_STALL_COUNT];
  cost_rank_stalls(total, ranked);
  html_line(html, "<h2>Stalls</h2>\n<p class=\"note\">", screen_stalls_differ, "</p>\n");
  fputs("<div class=\"rows\"><table>\n<tr><th colspan=\"4\">Warp stalls, as in Nsight Compute</th></tr>\n", html.out);
  for (size_t i = 0; i < WARP_STALL_COUNT && cost_stalled(total); i++) {
    const WarpStallKind *kind = &warp_stall_kinds[ranked[i]];
    write_share(html, kind->name, ratio_of(total->stalls[ranked[i]], cost_stalled(total)), kind->colour, kind->meaning);
  }
  Shares shares = shares_rank(&screen->outcome->result);
  fputs("<tr><th colspan=\"4\"><br>Issue slots</th></tr>\n", html.out);
  write_share(html, "issued", shares.issued, "issued", "at least one instruction");
  for (const Share *stall = shares.stalls; stall < shares.stalls + STALL_COUNT; stall++)
    write_share(html, stall->name, stall->share, stall->name, stall->meaning);
  fputs("</table></div>\n", html.out);
}

static void write_kernels(Html html, const Screen *screen) {
  if (screen->outcome->built.launches == 1) return;
  fputs("<h2>Kernels</h2>\n<div class=\"rows\"><table>\n<thead><tr><th class=\"n\">time</th><th>by warp stalls</th>"
        "<th class=\"n\">launches</th><th class=\"n\">longest</th><th>kernel</th></tr></thead>\n",
        html.out);
  for (size_t i = 0; i < min64(screen->kernels.count, HTML_ROW_LIMIT); i++) {
    const RunKernel *kernel = &screen->kernels.items[i];
    const Cost *total = &kernel->code->total;
    double length = ratio_of(max64(kernel->cycles, 1), max64(screen->kernels.items->cycles, 1));
    fprintf(html.out, "<tr><td class=\"n\">%.1f%%</td><td>", 100 * kernel->share);
    listing_write_stalls(html, "stack wide", total->stalls, (uint64_t)((double)cost_stalled(total) / length));
    fprintf(html.out, "</td><td class=\"n\">%zu</td><td class=\"n\">#%zu</td>", kernel->launches,
            kernel_number(kernel->launch, kernel->longest));
    html_line(html, "<td class=\"words\">", kernel->name, "</td></tr>\n");
  }
  fputs("</table></div>\n", html.out);
}

void point_page_write(const Screen *screen, const Reruns *reruns, FILE *out) {
  Html html = {screen->arena, out};
  write_head(html, screen);
  if (screen->outcome->result.counters.warp_instructions) {
    write_findings(html, screen);
    write_verdict(html, screen, reruns);
    fputs("<h2>Roofline</h2>\n", out);
    roofline_write(html, screen->outcome);
    write_kernels(html, screen);
    for (size_t i = 0; i < min64(screen->kernels.count, KERNELS_WITH_CODE); i++)
      listing_write_kernel(html, screen, &screen->kernels.items[i]);
    write_stalls(html, screen);
  }
  fputs("</body>\n</html>\n", out);
}
