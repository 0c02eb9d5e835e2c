// A kernel's source and instructions, each beside its stalls. Without lines, its hottest instructions stand for the
// source. Rows that a finding names are tinted.
#include "driver/explain/page/page.h"

#include "analysis/plot/stall_style.h"
#include "analysis/table/prose.h"
#include "driver/explain/profile/source.h"

enum { CONTEXT_LINES = 3, HOTTEST_ROWS = 10, ROW_LIMIT = 1000, NAME_CHARACTERS = 150 };
static const double LEAST_DRAWN = 0.002; // of a bar's width
static const double LEAST_IN_KEY = 0.005;

typedef struct {
  Html html;
  const RunKernel *kernel;
  Map faulty_lines;
  Map faulty_pcs;
} Listing;

const char *listing_colour(const char *name) {
  const StallStyle *style = stall_style_find(name);
  return style ? style->colour : name;
}

void listing_write_stalls(Html html, const char *classes, const uint64_t stalls[WARP_STALL_COUNT], uint64_t full) {
  fprintf(html.out, "<div class=\"%s\">", classes);
  for (WarpStall reason = 0; reason < WARP_STALL_COUNT; reason++) {
    const WarpStallKind *kind = &warp_stall_kinds[reason];
    double share = ratio_of(stalls[reason], max64(full, 1));
    if (share >= LEAST_DRAWN)
      fprintf(html.out, "<span title=\"%s\" style=\"width:%.1f%%;background:%s\"></span>", kind->name, 100 * share,
              listing_colour(kind->colour));
  }
  fputs("</div>", html.out);
}

static void write_key(Html html, const Cost *total) {
  fputs("<p class=\"note legend\">", html.out);
  for (WarpStall reason = 0; reason < WARP_STALL_COUNT; reason++) {
    const WarpStallKind *kind = &warp_stall_kinds[reason];
    if (ratio_of(total->stalls[reason], cost_stalled(total)) >= LEAST_IN_KEY)
      fprintf(html.out, "<span title=\"%s\"><i class=\"key\" style=\"background:%s\"></i>%s</span> ", kind->meaning,
              listing_colour(kind->colour), kind->name);
  }
  fputs("</p>\n", html.out);
}

static void begin_table(Html html, const char *place, const char *text) {
  fprintf(html.out,
          "<div class=\"rows\"><table class=\"code\">\n<thead><tr><th class=\"n\">time</th><th>stalls</th>"
          "<th class=\"n\">%s</th><th>%s</th><th class=\"n\">issued</th><th class=\"n\">lanes</th>"
          "<th class=\"n\">sectors</th><th class=\"n\">passes</th></tr></thead>\n",
          place, text);
}

static void write_mean(Html html, uint64_t sum, uint64_t count) {
  fprintf(html.out, "<td class=\"n\">%s</td>", count ? arena_printf(html.arena, "%.1f", ratio_of(sum, count)) : "");
}

typedef struct {
  const char *place;
  const char *text;
  const Cost *cost; // all zeros for a line without code
  bool is_faulty;
} ListedRow;

static void write_row(const Listing *listing, ListedRow row, uint64_t full) {
  Html html = listing->html;
  const Cost *cost = row.cost;
  fprintf(html.out, "<tr%s><td class=\"n\">", row.is_faulty ? " class=\"faulty\"" : "");
  if (cost->issued)
    fprintf(html.out, "%.1f%%", 100 * ratio_of(cost_time(cost), cost_time(&listing->kernel->code->total)));
  fputs("</td><td>", html.out);
  listing_write_stalls(html, "stack", cost->stalls, full);
  html_line(html, "</td><td class=\"n place\">", row.place, "</td>");
  html_line(html, "<td class=\"text\">", row.text, "</td>");
  fprintf(html.out, "<td class=\"n\">%s</td>", cost->issued ? prose_count(html.arena, cost->issued, "") : "");
  write_mean(html, cost->lanes, cost->issued);
  write_mean(html, cost->sectors, cost->requests);
  write_mean(html, cost->passes, cost->shared_accesses);
  fputs("</tr>\n", html.out);
}

static uint64_t longest_stall(Sites sites) {
  uint64_t longest = 0;
  for (size_t i = 0; i < sites.count; i++) longest = max64(longest, cost_stalled(&sites.items[i].cost));
  return longest;
}

// The hottest, if there are too many for a page, in the order of their pcs.
static Sites at_most_limit(Html html, Sites sites) {
  if (sites.count > ROW_LIMIT)
    fprintf(html.out, "<p class=\"note\">These are the hottest %d of %zu.</p>\n", ROW_LIMIT, sites.count);
  sites = sites_by_time(html.arena, sites);
  sites.count = min64(sites.count, ROW_LIMIT);
  return sites_by_pc(html.arena, sites);
}

static void write_context(const Listing *listing, SourceLines source, uint64_t first, uint64_t last) {
  static const Cost none;
  for (uint64_t line = first; line <= min64(last, source.count); line++)
    write_row(listing,
              (ListedRow){arena_printf(listing->html.arena, "%u", (uint32_t)line), source_line(source, (uint32_t)line),
                          &none, false},
              0);
}

static void write_source(Listing *listing, SourceLines source, Sites lines) {
  Html html = listing->html;
  const char *file = listing->kernel->launch->source_file;
  if (file) html_line(html, "<p class=\"note\">", file, source.count ? "</p>\n" : " cannot be read here.</p>\n");
  lines = sites_of_lines(html.arena, at_most_limit(html, lines));
  uint64_t full = longest_stall(lines);
  begin_table(html, "line", "source");
  uint64_t next = 1; // the first line that may still be written
  for (size_t i = 0; i < lines.count; i++) {
    uint32_t line = lines.items[i].line;
    uint64_t first = max64(next, line - min32(line, CONTEXT_LINES));
    if (i && first > next && source.count)
      fputs("<tr><td></td><td></td><td class=\"n place\">&hellip;</td></tr>\n", html.out);
    write_context(listing, source, first, line - 1);
    write_row(listing,
              (ListedRow){arena_printf(html.arena, "%u", line), source_line(source, line), &lines.items[i].cost,
                          *map_slot(html.arena, &listing->faulty_lines, line)},
              full);
    next = min64((uint64_t)line + CONTEXT_LINES + 1, i + 1 < lines.count ? lines.items[i + 1].line : UINT64_MAX);
    write_context(listing, source, (uint64_t)line + 1, next - 1);
  }
  fputs("</table></div>\n", html.out);
}

static void write_instructions(Listing *listing, Sites sites) {
  Html html = listing->html;
  uint64_t full = longest_stall(sites);
  begin_table(html, "pc", "instruction");
  for (const Site *site = sites.items; site < sites.items + sites.count; site++) {
    const char *text = site->line ? arena_printf(html.arena, "%-28s line %u", site->text, site->line) : site->text;
    write_row(listing,
              (ListedRow){arena_printf(html.arena, "0x%04x", site->pc), text, &site->cost,
                          *map_slot(html.arena, &listing->faulty_pcs, site->pc)},
              full);
  }
  fputs("</table></div>\n", html.out);
}

static void mark_faults(Listing *listing, const Finding *finding) {
  if (finding->kernel != listing->kernel || finding->fault->is_of_grid) return;
  for (size_t i = 0; i < finding->sites.count; i++) {
    *map_slot(listing->html.arena, &listing->faulty_lines, finding->sites.items[i].line) = true;
    *map_slot(listing->html.arena, &listing->faulty_pcs, finding->sites.items[i].pc) = true;
  }
}

void listing_write_kernel(Html html, const Screen *screen, const RunKernel *kernel) {
  const Code *code = kernel->code;
  if (!code->sites.count) return;
  Listing listing = {.html = html, .kernel = kernel};
  for (size_t i = 0; screen->findings && i < screen->findings->count; i++)
    mark_faults(&listing, &screen->findings->items[i]);
  html_line(html, "<h2>Inside ", prose_label(html.arena, kernel->name, NAME_CHARACTERS), "</h2>\n");
  if (kernel == screen->kernels.items)
    fputs("<p class=\"note\">Time is that of warps, and goes to the instruction that waits, not to the load that it "
          "waits for. Active lanes, sectors of 32 bytes and passes through the banks are means per issue. A tinted row "
          "is part of a finding.</p>\n",
          html.out);
  write_key(html, &code->total);
  Sites lines = sites_of_lines(html.arena, code->sites);
  Sites hottest = sites_by_time(html.arena, code->sites);
  hottest.count = min64(hottest.count, HOTTEST_ROWS);
  if (lines.count)
    write_source(&listing, source_read(html.arena, screen->outcome, kernel), lines);
  else
    write_instructions(&listing, hottest);
  fputs("<details><summary>The instructions in their order</summary>\n", html.out);
  write_instructions(&listing, at_most_limit(html, code->sites));
  fputs("</details>\n", html.out);
}
