// The roofline of the arithmetic unit that was busiest: its operations per second against those per byte of DRAM, and
// per byte of L2. Both axes count decades.
#include "driver/explain/page/page.h"

#include "analysis/table/prose.h"
#include "driver/explain/shares.h"
#include <math.h>

enum { WIDTH = 680, HEIGHT = 380, LEFT = 70, RIGHT = 660, TOP = 20, BOTTOM = 325, LEVEL_COUNT = 2 };

// A level of memory.
typedef struct {
  const char *name;
  const char *colour;
  double bytes; // that the run moved
  double peak_gbps;
} Level;

// Powers of ten.
typedef struct {
  int least;
  int most;
} Decades;

typedef struct {
  Html html;
  double operations;
  double achieved; // in 10^9 operations per second
  double peak;
  Level levels[LEVEL_COUNT];
  Decades x;
  Decades y;
} Roofline;

static void include(Decades *decades, double value) {
  decades->least = (int)fmin(decades->least, floor(log10(value) - 0.3));
  decades->most = (int)fmax(decades->most, ceil(log10(value) + 0.3));
}

static double along(Decades decades, double value) {
  return (log10(value) - decades.least) / (decades.most - decades.least);
}

static double x_of(const Roofline *roofline, double value) { return LEFT + (RIGHT - LEFT) * along(roofline->x, value); }
static double y_of(const Roofline *roofline, double value) {
  return BOTTOM - (BOTTOM - TOP) * along(roofline->y, value);
}

static void draw_axes(const Roofline *roofline) {
  Html html = roofline->html;
  for (int power = roofline->x.least; power <= roofline->x.most; power++) {
    double x = x_of(roofline, pow(10, power));
    fprintf(html.out,
            "<path d=\"M%.1f %dV%d\" stroke=\"#e3e3e3\"/><text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g</text>\n",
            x, TOP, BOTTOM, x, BOTTOM + 18, pow(10, power));
  }
  for (int power = roofline->y.least; power <= roofline->y.most; power++) {
    double y = y_of(roofline, pow(10, power));
    fprintf(html.out,
            "<path d=\"M%d %.1fH%d\" stroke=\"#e3e3e3\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n",
            LEFT, y, RIGHT, LEFT - 6, y + 4, pow(10, power - 3));
  }
  fprintf(html.out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">operations per byte</text>\n", (LEFT + RIGHT) / 2,
          BOTTOM + 42);
  fprintf(html.out,
          "<text transform=\"translate(16 %d) rotate(-90)\" text-anchor=\"middle\">10&#185;&#178; operations per "
          "second</text>\n",
          (TOP + BOTTOM) / 2);
}

static void draw_level(const Roofline *roofline, size_t number) {
  FILE *out = roofline->html.out;
  const Level *level = &roofline->levels[number];
  double start = fmax(pow(10, roofline->x.least), pow(10, roofline->y.least) / level->peak_gbps);
  fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1fH%d\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\"/>\n",
          x_of(roofline, start), y_of(roofline, start * level->peak_gbps),
          x_of(roofline, roofline->peak / level->peak_gbps), y_of(roofline, roofline->peak), RIGHT, level->colour);
  fprintf(out, "<text x=\"%d\" y=\"%zu\" text-anchor=\"end\" fill=\"%s\">%s, %.0f GB/s%s</text>\n", RIGHT - 8,
          BOTTOM - 10 - 18 * number, level->colour, level->name, level->peak_gbps,
          level->bytes > 0 ? "" : ": no traffic");
  if (level->bytes > 0)
    fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\" fill=\"%s\"/>\n",
            x_of(roofline, roofline->operations / level->bytes), y_of(roofline, roofline->achieved), number ? 5 : 7,
            level->colour);
}

static void draw(Roofline *roofline) {
  roofline->x = roofline->y = (Decades){INT16_MAX, INT16_MIN};
  include(&roofline->y, roofline->peak);
  include(&roofline->y, roofline->achieved);
  for (const Level *level = roofline->levels; level < roofline->levels + LEVEL_COUNT; level++) {
    include(&roofline->x, roofline->peak / level->peak_gbps);
    if (level->bytes > 0) include(&roofline->x, roofline->operations / level->bytes);
  }
  fprintf(roofline->html.out, "<svg viewBox=\"0 0 %d %d\" font-size=\"13\" role=\"img\" aria-label=\"Roofline\">\n",
          WIDTH, HEIGHT);
  draw_axes(roofline);
  for (size_t i = 0; i < LEVEL_COUNT; i++) draw_level(roofline, i);
  fputs("</svg>\n", roofline->html.out);
}

// Integer work is mostly that of addresses, so it counts only where there is no other.
static const Share *main_unit(const Shares *shares) {
  const Share *integer = NULL;
  for (const Share *unit = shares->units; unit < shares->units + UNIT_COUNT && unit->share > 0; unit++) {
    if (unit->index == UNIT_fp32 || unit->index == UNIT_fp64 || unit->index == UNIT_fp16 || unit->index == UNIT_tensor)
      return unit;
    if (!integer && unit_kind((Unit)unit->index) == UNIT_KIND_ARITHMETIC) integer = unit;
  }
  return integer;
}

void roofline_write(Html html, const Outcome *outcome) {
  const Result *result = &outcome->result;
  const Machine *machine = &outcome->point->machine;
  const Counters *counters = &result->counters;
  Shares shares = shares_rank(result);
  const Share *unit = main_unit(&shares);
  if (!unit) {
    fputs("<p class=\"note\">There is none, as the run did no arithmetic.</p>\n", html.out);
    return;
  }
  double ghz = machine->clock_mhz / 1e3;
  double lanes = result->unit_capacity[unit->index] / (double)result->sm_cycles;
  Roofline roofline = {
      .html = html,
      .operations = result->unit_work[unit->index],
      .achieved = result->unit_work[unit->index] / (double)result->cycles * ghz,
      .peak = lanes * (double)machine->sms * ghz,
      .levels = {
          {"L2", "#E66100", (double)((counters->l2_read_sectors + counters->l2_write_sectors) * SECTOR_BYTES),
           (double)machine->l2_slices * machine->l2_bytes_per_clock * machine->l2_clock_mhz / 1e3},
          {"DRAM", "#0072B2", (double)(counters->dram_read_bytes + counters->dram_write_bytes), machine->dram_gbps}}};
  fputs("<figure>\n", html.out);
  draw(&roofline);
  fprintf(html.out,
          "<figcaption>The dots are this run, by its traffic at each level, and the lines are the most that the GPU "
          "could do. It reaches %s of the peak of %s. An operation is one turn of one of their lanes, for any "
          "instruction that takes it, so a multiply-add counts once.</figcaption>\n</figure>\n",
          prose_percent(html.arena, roofline.achieved / roofline.peak), unit->meaning);
}
