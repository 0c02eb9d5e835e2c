// What a mean over workloads hides of a factor. Worst is a change from which one workload gains and another loses, so
// that is looked for first: between the worst and the best value of each workload, and of the mean.
// A change counts only if it passes 2%, the spread over layout_seed, and the model's margin.
#include "analysis/report/findings.h"

#include <math.h>

static const double LEAST_CHANGE = 0.02;     // as a difference of merits
static const double LEAST_UNEVENNESS = 0.05; // between two workloads that both gain
static const double UNEVEN_RATIO = 1.5;
static const double WIDER = 1.25; // than the model's margin, since each workload is one more chance of a false claim

typedef struct {
  const Study *study;
  const Curve *curve;
  double *noises; // for each workload
} WorkloadReading;

// What a move from one step to another does to the workloads.
typedef struct {
  size_t from;
  size_t to;
  size_t winner; // the workload with the largest certain gain
  size_t loser;  // the workload with the largest certain loss
  double gain;   // 0 if none gains
  double loss;   // 0 if none loses
  size_t gain_count;
  size_t loss_count;
} Move;

static double doubt(const WorkloadReading *reading, size_t workload, Move move) {
  return fmax(fmax(LEAST_CHANGE, reading->noises[workload]),
              WIDER * trend_margin(&reading->curve->parts[workload], move.from, move.to));
}

// 0 unless it is certain.
static double certain_change(const WorkloadReading *reading, size_t workload, Move move) {
  const Trend *trend = &reading->curve->parts[workload];
  if (!trend_is_supported(trend)) return 0;
  double change = trend_rise(trend, move.from, move.to);
  return fabs(change) > doubt(reading, workload, move) ? change : 0;
}

static Move try_move(const WorkloadReading *reading, size_t from, size_t to) {
  Move move = {.from = from, .to = to};
  for (size_t i = 0; i < reading->study->curves.part_count; i++) {
    double change = certain_change(reading, i, move);
    move.gain_count += change > 0;
    move.loss_count += change < 0;
    if (change > move.gain) move.winner = i;
    if (-change > move.loss) move.loser = i;
    move.gain = fmax(move.gain, change);
    move.loss = fmax(move.loss, -change);
  }
  return move;
}

static const char *describe_gain(const WorkloadReading *reading, Move move) {
  const Study *study = reading->study;
  return arena_printf(study->arena, "%s to %s, %s %s", findings_step(study, reading->curve, move.from),
                      findings_step(study, reading->curve, move.to), study->designs.workloads.items[move.winner],
                      findings_change(study, move.gain));
}

static const char *describe_split(const WorkloadReading *reading, Move move) {
  const Study *study = reading->study;
  Arena *arena = study->arena;
  if (move.from > move.to) move = try_move(reading, move.to, move.from);
  const char *counts = move.gain_count + move.loss_count == 2
                           ? ""
                           : arena_printf(arena, " That is a gain for %s, and a loss for %zu.",
                                          prose_count(arena, move.gain_count, "workload"), move.loss_count);
  return arena_printf(arena, " " STRESS "The workloads disagree:" STRESS_END " from %s, but %s %s.%s",
                      describe_gain(reading, move), study->designs.workloads.items[move.loser],
                      findings_change(study, -move.loss), counts);
}

// Names the workload that surely gains least, if that is much less.
static const char *describe_unevenness(const WorkloadReading *reading, Move move) {
  const Study *study = reading->study;
  size_t last = move.winner;
  double least = move.gain; // that the model allows a workload at most
  for (size_t i = 0; i < study->curves.part_count; i++) {
    const Trend *trend = &reading->curve->parts[i];
    double most =
        trend->heights ? trend_rise(trend, move.from, move.to) + trend_margin(trend, move.from, move.to) : INFINITY;
    if (most < least) last = i;
    least = fmin(least, most);
  }
  if (move.gain - least < LEAST_UNEVENNESS || move.gain < UNEVEN_RATIO * least) return "";
  double change = certain_change(reading, last, move);
  const char *outcome = reading->curve->is_paired ? "hardly changes" : "shows no certain change";
  return arena_printf(study->arena, " From %s, while %s %s.", describe_gain(reading, move),
                      study->designs.workloads.items[last], change != 0 ? findings_change(study, change) : outcome);
}

const char *findings_by_workload(const Study *study, const Curve *curve) {
  size_t count = study->curves.part_count;
  if (!count) return "";
  WorkloadReading reading = {study, curve, arena_alloc(study->arena, count, sizeof(double))};
  for (size_t i = 0; curve->is_paired && i < count; i++) reading.noises[i] = study_noise_of(study, curve->factor, i);
  Move of_mean = try_move(&reading, curve->mean.lowest, curve->mean.highest), split = of_mean, largest = of_mean;
  for (size_t i = 0; i < count; i++) {
    Move move = try_move(&reading, curve->parts[i].lowest, curve->parts[i].highest);
    if (fmin(move.gain, move.loss) > fmin(split.gain, split.loss)) split = move;
    if (move.gain > largest.gain) largest = move;
  }
  if (split.gain_count && split.loss_count) return describe_split(&reading, split);
  if (!largest.gain_count) return "";
  if (trend_is_supported(&curve->mean))
    return describe_unevenness(&reading, of_mean.gain * UNEVEN_RATIO > largest.gain ? of_mean : largest);
  return arena_printf(study->arena, " But from %s.", describe_gain(&reading, largest));
}
