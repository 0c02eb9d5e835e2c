// Results whose times come from a formula, so that what analysis should find can be worked out by hand.
#pragma once
#include "analysis/table/sheet.h"
#include <math.h>

// One point of the axes a, b and c. A time of NaN makes it infeasible.
typedef struct {
  const char *workload;
  int64_t a;
  int64_t b;
  int64_t c;
  double time_us;
} MadePoint;

typedef VECTOR(MadePoint) MadeSweep;

static inline void sweep_add(Arena *arena, MadeSweep *sweep, MadePoint point) { *VECTOR_ADD(arena, *sweep, 1) = point; }

// The area is 100 + a.
static inline const Sheet *sweep_sheet(Arena *arena, MadeSweep sweep) {
  static const Column HEADS[] = {{"point", .kind = VALUE_INTEGER},
                                 {"workload", .kind = VALUE_WORD},
                                 {"a", .kind = VALUE_INTEGER, ROLE_PARAMETER, ORIGIN_SWEEP},
                                 {"b", .kind = VALUE_INTEGER, ROLE_PARAMETER, ORIGIN_SWEEP},
                                 {"c", .kind = VALUE_INTEGER, ROLE_PARAMETER, ORIGIN_SWEEP},
                                 {"status", .kind = VALUE_WORD, ROLE_METRIC},
                                 {"reason", .kind = VALUE_WORD, ROLE_METRIC},
                                 {"bottleneck", .kind = VALUE_WORD, ROLE_METRIC},
                                 {"time_us", .kind = VALUE_REAL, ROLE_METRIC},
                                 {"gops", .kind = VALUE_REAL, ROLE_METRIC},
                                 {"area_mm2", .kind = VALUE_REAL, ROLE_METRIC},
                                 {"thread_instructions", .kind = VALUE_INTEGER, ROLE_METRIC},
                                 {"occupancy_limit", .kind = VALUE_WORD, ROLE_METRIC},
                                 {"occupancy", .kind = VALUE_REAL, ROLE_METRIC},
                                 {"achieved_occupancy", .kind = VALUE_REAL, ROLE_METRIC},
                                 {"sms_used", .kind = VALUE_INTEGER, ROLE_METRIC},
                                 {"slots", .kind = VALUE_INTEGER, ROLE_METRIC},
                                 {"slots_issued", .kind = VALUE_INTEGER, ROLE_METRIC}};
  Table table = {.row_count = sweep.count};
  for (size_t i = 0; i < sizeof HEADS / sizeof *HEADS; i++) table_add(arena, &table, HEADS[i]);
  for (size_t row = 0; row < sweep.count; row++) {
    MadePoint point = sweep.items[row];
    bool ok = !isnan(point.time_us);
    const Value values[] = {value_of_integer((int64_t)row),
                            value_of_word(point.workload),
                            value_of_integer(point.a),
                            value_of_integer(point.b),
                            value_of_integer(point.c),
                            value_of_word(ok ? "ok" : "infeasible"),
                            ok ? (Value){.kind = VALUE_MISSING} : value_of_word("threads"),
                            ok ? value_of_word("dram") : (Value){.kind = VALUE_MISSING},
                            value_of_real(point.time_us),
                            value_of_real(1 / point.time_us),
                            value_of_integer(100 + point.a)};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) column_set(&table.columns[i], row, values[i]);
  }
  Sheet *sheet = arena_alloc(arena, 1, sizeof *sheet);
  *sheet = sheet_of_table(arena, &table);
  return sheet;
}
