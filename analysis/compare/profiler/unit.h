// The units of profilers, such as usecond, Kbyte, GB/s and Ghz, as multiples of the units that results have.
#pragma once
#include <stdbool.h>

typedef enum {
  QUANTITY_UNKNOWN,
  QUANTITY_PLAIN, // a count or a ratio of counts; also what has no unit
  QUANTITY_SHARE,
  QUANTITY_TIME,
  QUANTITY_BYTES,
  QUANTITY_BANDWIDTH,
  QUANTITY_FREQUENCY,
  QUANTITY_COUNT
} Quantity;

// The unit that a result's column of each quantity has.
extern const char *const quantity_units[QUANTITY_COUNT];

typedef struct {
  Quantity quantity;
  double factor;    // to the result's unit
  bool is_smallest; // a profiler counts whole ones: cycles, bytes, nanoseconds
} ProfilerUnit;

// `kilobyte` is 1000, or nvprof's 1024.
ProfilerUnit unit_read(const char *text, double kilobyte);
