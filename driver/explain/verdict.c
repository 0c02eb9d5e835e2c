// The end of the screen: what limits the point, in a few sentences, and the reruns that test that.
#include "driver/explain/screen_text.h"

#include "driver/explain/shares.h"
#include <math.h>
#include <string.h>

static const double CLEAR_GAIN = 0.05; // a rerun that gains less does not show a limit
enum { RERUN_TITLE_COLUMNS = 29 };

// The metric `bottleneck`, in words.
static const char *diagnosis(const Screen *screen) {
  Shares shares = shares_rank(&screen->outcome->result);
  const Share *unit = shares.units;
  const Share *stall = shares.stalls;
  if (unit->share < SHARE_NEAR_PEAK && shares_of_tma(screen->outcome) >= SHARE_NEAR_PEAK)
    return "The busiest part is the TMA.";
  if (unit[1].share >= SHARE_NEAR_PEAK)
    return TEXT(screen, "Both %s (%.0f%%) and %s (%.0f%%) are near their peak.", unit->meaning, 100 * unit->share,
                unit[1].meaning, 100 * unit[1].share);
  if (unit->share >= SHARE_NEAR_PEAK)
    return TEXT(screen, "The busiest part is %s, at %.0f%% of the peak.", unit->meaning, 100 * unit->share);
  if (stall->index != STALL_no_warp)
    return TEXT(screen, "No unit is near its peak: %.0f%% of the slots wait for %s.", 100 * stall->share,
                stall->meaning);
  const char *idle =
      TEXT(screen, "No unit is near its peak: %.0f%% of the slots have no warp to run", 100 * stall->share);
  if (!strcmp(screen_metric(screen, "bottleneck").word, "few_warps")) return TEXT(screen, "%s.", idle);
  return TEXT(screen, "%s, and %.0f%% wait for %s.", idle, 100 * stall[1].share, stall[1].meaning);
}

static long percent(double gain) { return lround(100 * gain); }

static const char *tma_remark(const Screen *screen) {
  double share = shares_of_tma(screen->outcome);
  if (share < SHARE_NEAR_PEAK) return "";
  return TEXT(screen, " Bulk copies keep the TMAs busy for at least %ld%% of the time.", percent(share));
}

static const char *best_change(const Screen *screen, const Reruns *reruns) {
  const Rerun *best = rerun_best(reruns);
  if (!best) return "";
  const Rerun *last = &reruns->items[reruns->count - 1];
  const char *single = best->gain < CLEAR_GAIN
                           ? "No single change tried here helps much"
                           : TEXT(screen, "What helps most is %s: %+ld%%", best->title, percent(best->gain));
  if (!last->combined || last->status != STATUS_OK || last->gain < best->gain + CLEAR_GAIN)
    return TEXT(screen, " %s.", single);
  return TEXT(screen, " %s; all changes together give %+ld%%.", single, percent(last->gain));
}

static const char *grid_remark(const Screen *screen) {
  const Result *result = &screen->outcome->result;
  const Point *point = screen->outcome->point;
  uint64_t sms = (uint64_t)point->machine.sms;
  uint64_t room = machine_sms_per_app(&point->machine) * result->occupancy.blocks;
  uint32_t blocks = outcome_longest_blocks(screen->outcome);
  uint64_t allowed = machine_sms_per_app(&point->machine) * point->mix->app_count;
  if (result->sms_used == allowed && allowed < sms)
    return TEXT(screen, " sms_per_app leaves %s without work.", screen_counted(screen, sms - allowed, "SM"));
  if (result->sms_used < sms)
    return TEXT(screen, " The grid is too small for this GPU: %s had no block.",
                screen_counted(screen, sms - result->sms_used, "SM"));
  if (shares_warp_limit_binds(screen->outcome)) return "";
  if (blocks > room / 2 || point->mix->app_count > 1 || shares_rank(result).units[0].share >= SHARE_NEAR_PEAK)
    return "";
  return TEXT(screen, " The grid is small: the GPU has room for %s at once.", screen_counted(screen, room, "block"));
}

// The slots leave this time out. Where launches overlap, it may be hidden.
static const char *launch_remark(const Screen *screen) {
  const Outcome *outcome = screen->outcome;
  const Machine *machine = &outcome->point->machine;
  if (!machine->launch_latency || machine->stream_overlap || outcome->built.count > 1) return "";
  double waited = (double)machine->launch_latency * (double)outcome->built.launches;
  return TEXT(screen, " launch_latency takes %ld%% of the time.", percent(waited / (double)outcome->result.cycles));
}

const char *screen_rerun_gain(const Screen *screen, const Rerun *rerun) {
  if (rerun->status == STATUS_OK) return TEXT(screen, "%+ld%%", percent(rerun->gain));
  return rerun->status == STATUS_INFEASIBLE ? "no fit" : "fails";
}

const char *screen_rerun_flags(const Screen *screen, const Rerun *rerun) {
  if (rerun->combined) return "the flags of each line above that ran";
  const char *flags = "";
  for (size_t i = 0; i < rerun->changes.count; i++)
    flags = TEXT(screen, "%s%s--set %s=%s", flags, i ? " " : "", rerun->changes.items[i].name,
                 rerun->changes.items[i].value);
  return flags;
}

static void print_rerun(const Screen *screen, const Rerun *rerun) {
  int column =
      fprintf(screen->out, "  %-*s %6s  ", RERUN_TITLE_COLUMNS, rerun->title, screen_rerun_gain(screen, rerun));
  screen_print_wrapped(screen->out, column, screen_rerun_flags(screen, rerun), " --");
}

const char *screen_verdict(const Screen *screen, const Reruns *reruns) {
  return TEXT(screen, "%s%s%s%s%s", diagnosis(screen), tma_remark(screen), best_change(screen, reruns),
              grid_remark(screen), launch_remark(screen));
}

void screen_print_verdict(const Screen *screen, const Reruns *reruns) {
  if (!screen->outcome->result.counters.warp_instructions) return;
  fputc('\n', screen->out);
  screen_print_topic(screen, "Verdict", screen_verdict(screen, reruns));
  if (!reruns->count) return;
  fputs("\nReruns: the change in warp IPC per GPU, and the flags to add to repeat each\n", screen->out);
  for (size_t i = 0; i < reruns->count; i++) print_rerun(screen, &reruns->items[i]);
}
