// What Nsight Compute, nvprof and Nsight Systems save as CSV, reduced to one form: records of kernels, and readings.
// The tables may stand among the profiler's messages and the program's own output.
#pragma once
#include "analysis/compare/profiler/number.h"
#include "sim/base/words.h"

typedef enum { TOOL_NONE, TOOL_NSIGHT_COMPUTE, TOOL_NVPROF, TOOL_NSIGHT_SYSTEMS, TOOL_COUNT } Tool;
extern const char *const tool_names[TOOL_COUNT];

// One launch, or in a summary all the calls of a kernel.
typedef struct {
  const char *kernel;
  size_t line;
  size_t run;    // a file may hold several runs or processes, numbered as they come
  double order;  // within the run: the profiler's ID of the launch or of its call
  size_t number; // in the order of the lines
} ProfiledKernel;

// One metric of one record, still as text.
typedef struct {
  size_t record;
  const char *name;
  const char *unit; // "" if the file gives none, or gives it behind the number
  const char *text;
  size_t line;
  const char *calls; // in a summary, how many launches it covers
} Reading;

typedef struct {
  Tool tool;                      // TOOL_NONE if the text holds no profiler's table
  bool is_summary;                // summaries are left out of a file that lists launches too
  VECTOR(ProfiledKernel) records; // launches are in the order in which they were made
  VECTOR(Reading) readings;
  Words metrics;   // all that the file has, without their units
  Words headings;  // of its tables, as they are written
  Words structure; // those of them that hold the kernel's name, or a metric's name or value
  DecimalMarks marks;
  size_t header_line;
  size_t skipped_count; // of the lines below a header that are neither rows nor the profiler's messages
  size_t first_skipped;
} ProfilerFile;

// A full profile has a thousand metrics for each launch, so only those are kept that the caller asks for.
typedef bool MetricFilter(const void *context, Tool tool, const char *name);

// The text stays as it is. After a failure, `tool` and the headings are those found so far.
bool profiler_file_read(Arena *arena, const char *path, const char *text, MetricFilter *is_wanted, const void *context,
                        ProfilerFile *file, Error *error);
// "Duration" of "Duration (ns)" and "Duration [ns]". It sets *unit, to "" if there is none.
const char *profiler_file_split_heading(Arena *arena, const char *heading, const char **unit);
