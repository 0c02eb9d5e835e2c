// A result in memory for `compare`: tables written as CSV, with the roles and units that a result file gives them.
#pragma once
#include "analysis/table/sheet.h"
#include "tests/analysis/csv_numbers.h"
#include <assert.h>
#include <string.h>

// A letter for each column: a Label, a swept Parameter, or a Metric; a metric in microseconds is T, and a share S.
static inline Sheet *small_sheet(Arena *arena, const char *roles, const char *text) {
  CsvFile file;
  Error error;
  bool is_read = csv_file_parse(arena, "result.csv", arena_printf(arena, "%s", text), &file, &error);
  assert(is_read && strlen(roles) == file.table.column_count);
  find_numbers(&file);
  for (size_t i = 0; roles[i]; i++) {
    Column *column = &file.table.columns[i];
    column->role = roles[i] == 'L' ? ROLE_LABEL : roles[i] == 'P' ? ROLE_PARAMETER : ROLE_METRIC;
    column->origin = roles[i] == 'P' ? ORIGIN_SWEEP : ORIGIN_NONE;
    column->unit = roles[i] == 'T' ? "us" : roles[i] == 'S' ? "share" : "";
  }
  Sheet *sheet = arena_alloc(arena, 1, sizeof *sheet);
  *sheet = sheet_of_table(arena, &file.table);
  return sheet;
}

// The workload `app` has four launches, and `one` a single one. The clock is 1 GHz.
static inline Sheet *small_points(Arena *arena) {
  return small_sheet(
      arena, "LLPPMMMTMSMMM",
      "point,workload,sms,clock_mhz,cycles,active_cycles,ipc,time_us,warp_instructions,achieved_occupancy,"
      "l1_load_sectors,dram_read_bytes,dram_gbps_used\n"
      "0,app,4,1000,10000,9000,0.5,10.0,100,0.25,40,4096,0.4\n"
      "1,one,4,1000,2000,1900,1.5,2.0,344,0.5,26,2048,1.0\n");
}

static inline Sheet *small_parts(Arena *arena) {
  return small_sheet(arena, "LLLLMMM",
                     "point,application,launch,kernel,cycles,warp_instructions,active_cycles\n"
                     "0,0,1,_Z4fillPf,1000,10,900\n"
                     "0,0,2,_Z5scaleIfLi4EEvPT_,2000,20,1800\n"
                     "0,0,3,_Z4fillPf,3000,30,2700\n"
                     "0,0,4,_Z5scaleIdLi4EEvPT_,4000,40,3600\n"
                     "1,0,1,_Z3addPKfPfi,2000,344,1900\n");
}
