#include "sim/metrics/bottleneck.h"

#include <string.h>

static const double FULL_SHARE = 0.7;

// clang-format off
const char *const bottleneck_words[] = {
#define UNIT(name, ...) #name,
#define APPENDED_UNIT(...)
#include "sim/metrics/units.def"
#undef UNIT
#define CALLED(word) word,
#define BUSIEST_PIPE
#define STALL(name, meaning, bottleneck) bottleneck
#define APPENDED_STALL(...)
#include "sim/metrics/stalls.def"
#undef STALL
#undef BUSIEST_PIPE
#define UNIT(...)
#define APPENDED_UNIT(name, ...) #name,
#include "sim/metrics/units.def"
#undef UNIT
#define STALL(...)
#define APPENDED_STALL(name, meaning, bottleneck) bottleneck
#include "sim/metrics/stalls.def"
#undef STALL
  NULL};

static const char *const unit_words[UNIT_COUNT] = {
#define UNIT(name, ...) #name,
#include "sim/metrics/units.def"
};

static const char *const stall_words[STALL_COUNT] = {
#define BUSIEST_PIPE NULL,
#define STALL(name, meaning, bottleneck) bottleneck
#include "sim/metrics/stalls.def"
};
// clang-format on

double unit_busy_share(const Result *result, Unit unit) {
  return result->unit_capacity[unit] > 0 ? result->unit_work[unit] / result->unit_capacity[unit] : 0;
}

static Unit busiest_unit(const Result *result, bool only_pipes) {
  Unit busiest = UNIT_fp32;
  double most = 0;
  for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
    double share = !only_pipes || unit_is_pipe(unit) ? unit_busy_share(result, unit) : 0;
    if (share <= most) continue;
    busiest = unit;
    most = share;
  }
  return busiest;
}

// Schedulers without a warp are the limit only if those that have warps seldom wait.
static Stall largest_stall(const Counters *counters) {
  const uint64_t *stalls = counters->stalls;
  Stall largest = STALL_issue;
  for (Stall stall = 0; stall < STALL_COUNT; stall++)
    if (stall != STALL_no_warp && stalls[stall] > stalls[largest]) largest = stall;
  bool seldom = stalls[largest] < stalls[STALL_no_warp] && stalls[largest] < counters->slots_issued / 4;
  return seldom ? STALL_no_warp : largest;
}

static const char *find_word(const Result *result) {
  Unit unit = busiest_unit(result, false);
  if (unit_busy_share(result, unit) >= FULL_SHARE) return unit_words[unit];
  const char *word = stall_words[largest_stall(&result->counters)];
  return word ? word : unit_words[busiest_unit(result, true)];
}

const char *bottleneck_find(const Result *result) {
  const char *word = find_word(result);
  const char *const *listed = bottleneck_words;
  while (**listed != *word || strcmp(*listed, word) != 0) listed++;
  return *listed;
}
