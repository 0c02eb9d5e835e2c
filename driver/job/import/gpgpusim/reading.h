// What the rules of rules.c are written in. Reading an option marks it as used, and adds it to the remark of the next
// parameter, so that neither the remarks nor the list of what was left out can drift from what the rules do.
#pragma once
#include "driver/job/import/gpgpusim/rules.h"

typedef struct {
  Arena *arena;
  const Options *options;
  ImportedArch *arch;
  const char *sources;  // the options read since the last parameter was set
  const Option *blamed; // the last option that was read
  Error *error;
  bool failed; // only the first fault is reported, and the rules go on with harmless numbers
  double core_mhz;
  double network_mhz;
  double l2_mhz;
  double dram_mhz;
  double cycles_per_tick; // of our SM in one of the configuration's: Fermi's shader clock runs twice as fast
} Reading;

typedef struct {
  bool is_sectored;
  double kib; // 0 if there is no cache
  double line_bytes;
  double ways;
  char replacement; // L for LRU, or F for FIFO
  double mshrs;
  double port_bytes; // per cycle
} CacheOption;

bool reading_has(const Reading *reading, const char *name);
// The option's name in today's GPGPU-Sim, unless the file has only the one of version 3.
const char *reading_name(const Reading *reading, const char *name, const char *old_name);
// `fallback` is GPGPU-Sim's default.
const char *reading_text(Reading *reading, const char *name, const char *fallback);
// One of the numbers, counted from 0, that colons part, or else commas. None is negative.
double reading_field(Reading *reading, const char *name, size_t field, const char *fallback);
double reading_number(Reading *reading, const char *name, const char *fallback); // a whole one
bool reading_flag(Reading *reading, const char *name, const char *fallback);
CacheOption reading_cache(Reading *reading, const char *name);

// Rounds the value to the parameter's kind. One that is out of range is a fault.
void reading_set(Reading *reading, const char *name, double value, const char *note);
void reading_set_word(Reading *reading, const char *param, const char *word);
// Says why the option, if the file has it, is not carried over in full.
void reading_lose(Reading *reading, const char *name, const char *reason);
// A fault of the last option that was read.
void reading_refuse(Reading *reading, const char *expected);
