#include "sim/engine/extrapolate/samples.h"

#include "sim/engine/extrapolate/estimate.h"
#include <math.h>

static const double WORK_TOLERANCE = 0.01, TRAFFIC_TOLERANCE = 0.05;
// The samples may spread by this share of their mean, times the root of their number.
static const double SPREAD_TOLERANCE = 0.08;
// Their hit rates in L1 may differ by this much.
static const double L1_TOLERANCE = 0.03;
// Chance decides much of a small launch, so its kind needs several samples.
static const double SMALL_INSTRUCTIONS = 100000;
enum { SMALL_SAMPLES = 4 };
// A kind is sampled again after so many launches times the square of its samples.
enum { AUDIT_LAUNCHES = 64 };
enum { SEARCHED_KINDS = 64 }; // the newest with one key

static bool is_of_kind(const Samples *samples, const LaunchKind *kind, const Work *work, double span) {
  if (!kind->count) return false;
  double cycles = (double)kind->sum.cycles / kind->count;
  return work_is_alike(&kind->work, work, WORK_TOLERANCE) &&
         is_near(kind->work.longest, work->longest, TRAFFIC_TOLERANCE, 0) &&
         is_near(kind->span, span, TRAFFIC_TOLERANCE, 0) &&
         work_has_like_traffic(samples->machine, &kind->work, cycles, work, TRAFFIC_TOLERANCE);
}

LaunchKind *samples_find_kind(Samples *samples, uint64_t key, const Work *work, double span) {
  uint64_t *newest = map_slot(samples->arena, &samples->newest, key);
  uint64_t number = *newest;
  for (uint32_t searched = 0; number && searched < SEARCHED_KINDS; searched++) {
    LaunchKind *kind = &samples->kinds.items[number - 1];
    if (is_of_kind(samples, kind, work, span)) return kind->seen++, kind;
    number = kind->before;
  }
  LaunchKind *kind = VECTOR_ADD(samples->arena, samples->kinds, 1);
  *kind = (LaunchKind){.work = *work, .span = span, .fastest = NEVER, .seen = 1, .before = *newest};
  *newest = samples->kinds.count;
  return kind;
}

bool samples_suffice(const LaunchKind *kind, uint32_t least) {
  if (kind->count < (kind->work.of[WORK_INSTRUCTIONS] < SMALL_INSTRUCTIONS ? SMALL_SAMPLES : least)) return false;
  double mean = (double)kind->sum.cycles / kind->count;
  return kind->seen <= (uint64_t)AUDIT_LAUNCHES * kind->count * kind->count &&
         (double)(kind->slowest - kind->fastest) <= SPREAD_TOLERANCE * mean * sqrt(kind->count);
}

static double size_ratio(const Work *to, const Work *from) {
  return from->of[WORK_INSTRUCTIONS] > 0 ? to->of[WORK_INSTRUCTIONS] / from->of[WORK_INSTRUCTIONS] : 1;
}

// The survey knows nothing of the L1s, which may take many launches to gather the data that they all use.
static bool has_outgrown_samples(const LaunchKind *kind, const Tally *sample) {
  const Counters *counters = &sample->counters;
  return kind->count &&
         !is_near((double)kind->sum.counters.l1_miss_sectors / kind->count, (double)counters->l1_miss_sectors, 0,
                  L1_TOLERANCE * (double)counters->l1_load_sectors);
}

void samples_add(LaunchKind *kind, const Work *work, const Tally *tally) {
  Tally sample = kind->count ? estimate_from(tally, work, &kind->work, size_ratio(&kind->work, work)) : *tally;
  if (has_outgrown_samples(kind, &sample))
    *kind = (LaunchKind){.work = kind->work, .span = kind->span, .fastest = NEVER, .seen = 1, .before = kind->before};
  estimate_add(&kind->sum, &sample);
  kind->fastest = min64(kind->fastest, sample.cycles);
  kind->slowest = max64(kind->slowest, sample.cycles);
  kind->count++;
}

Tally samples_predict(const LaunchKind *kind, const Work *work) {
  return estimate_from(&kind->sum, &kind->work, work, size_ratio(work, &kind->work) / kind->count);
}
