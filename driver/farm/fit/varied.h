// The parameters that a fit may move, and their ranges.
#pragma once
#include "analysis/model/response.h"
#include "driver/farm/fit/measured.h"
#include "driver/farm/fit/origins.h"

typedef enum {
#define USE(name, test) USE_##name,
#include "driver/farm/fit/uses.def"
#undef USE
} Use;

typedef uint32_t Uses; // a bit for each

typedef struct {
  const Param *param;
  Use use;       // it has no effect on a run without this
  int slower;    // 1 if larger values slow a machine down, -1 if smaller ones do, and 0 if that is unknown
  bool is_named; // by --vary
  double base;
  double low;
  double high;
} Varied;

typedef struct {
  Varied *items;
  Unknown *unknowns; // the same, as the regression sees them
  size_t count;
} VariedSet;

// From the values of --vary; or, if there are none, the defaults that the base did not get from a device.
bool varied_choose(Arena *arena, Texts flags, const Measured *measured, const Origins *origins, VariedSet *set,
                   Error *error);

// The value nearest to a position that an arch may have. A real has four digits, unless it is the base's.
double varied_value(const VariedSet *set, size_t index, double position);
double varied_position(const VariedSet *set, size_t index, double value);
static inline double varied_snap(const VariedSet *set, size_t index, double position) {
  return varied_position(set, index, varied_value(set, index, position));
}

Uses varied_find_uses(const Outcome *outcome);
