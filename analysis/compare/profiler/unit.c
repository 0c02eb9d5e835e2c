#include "analysis/compare/profiler/unit.h"

#include "sim/base/bits.h"
#include <math.h>
#include <string.h>
#include <strings.h>

const char *const quantity_units[QUANTITY_COUNT] = {
    [QUANTITY_UNKNOWN] = "",    [QUANTITY_PLAIN] = "",         [QUANTITY_SHARE] = "share",  [QUANTITY_TIME] = "us",
    [QUANTITY_BYTES] = "bytes", [QUANTITY_BANDWIDTH] = "GB/s", [QUANTITY_FREQUENCY] = "MHz"};

static const struct {
  const char *text;
  Quantity quantity;
  double factor;
} STEMS[] = {
    {"cycle", QUANTITY_PLAIN, 1},     {"inst", QUANTITY_PLAIN, 1},      {"sector", QUANTITY_PLAIN, 1},
    {"warp", QUANTITY_PLAIN, 1},      {"wavefront", QUANTITY_PLAIN, 1}, {"%", QUANTITY_SHARE, 0.01},
    {"s", QUANTITY_TIME, 1e6},        {"sec", QUANTITY_TIME, 1e6},      {"second", QUANTITY_TIME, 1e6},
    {"B", QUANTITY_BYTES, 1},         {"byte", QUANTITY_BYTES, 1},      {"bytes", QUANTITY_BYTES, 1},
    {"hz", QUANTITY_FREQUENCY, 1e-6},
};

// Micro is also the micro sign or the Greek letter. Only times have fractions, so MS can be nothing but milliseconds.
static const struct {
  const char *text;
  int thousands;
} PREFIXES[] = {{"", 0},  {"n", -3}, {"u", -2}, {"\u00b5", -2}, {"\u03bc", -2}, {"m", -1}, {"k", 1},
                {"K", 1}, {"M", 2},  {"G", 3},  {"T", 4},       {"N", -3},      {"U", -2}, {"M", -1}};

static ProfilerUnit read_simple(const char *text, size_t size, double kilobyte) {
  for (size_t i = 0; i < LENGTH(PREFIXES); i++) {
    size_t skipped = strlen(PREFIXES[i].text);
    if (strncmp(text, PREFIXES[i].text, skipped) != 0) continue;
    int thousands = PREFIXES[i].thousands;
    for (size_t j = 0; j < LENGTH(STEMS); j++) {
      Quantity quantity = STEMS[j].quantity;
      if (size != skipped + strlen(STEMS[j].text) || strncasecmp(text + skipped, STEMS[j].text, size - skipped) != 0)
        continue;
      if (quantity == QUANTITY_TIME ? thousands > 0 : thousands < 0) continue;
      double factor = STEMS[j].factor * pow(quantity == QUANTITY_BYTES ? kilobyte : 1000, thousands);
      bool is_counted = quantity == QUANTITY_PLAIN || quantity == QUANTITY_BYTES;
      return (ProfilerUnit){quantity, factor, is_counted ? !thousands : thousands == -3};
    }
  }
  return (ProfilerUnit){QUANTITY_UNKNOWN, 1, false};
}

ProfilerUnit unit_read(const char *text, double kilobyte) {
  if (!*text) return (ProfilerUnit){QUANTITY_PLAIN, 1, true};
  const char *slash = strchrnul(text, '/');
  ProfilerUnit above = read_simple(text, (size_t)(slash - text), kilobyte);
  if (!*slash) return above;
  ProfilerUnit below = read_simple(slash + 1, strlen(slash + 1), kilobyte);
  double factor = above.factor / below.factor;
  if (above.quantity == QUANTITY_BYTES && below.quantity == QUANTITY_TIME)
    return (ProfilerUnit){QUANTITY_BANDWIDTH, factor / 1000, false};
  if (above.quantity == QUANTITY_PLAIN && below.quantity == QUANTITY_TIME)
    return (ProfilerUnit){QUANTITY_FREQUENCY, factor, false};
  if (above.quantity == QUANTITY_PLAIN && below.quantity == QUANTITY_PLAIN)
    return (ProfilerUnit){QUANTITY_PLAIN, factor, false};
  return (ProfilerUnit){QUANTITY_UNKNOWN, 1, false};
}
