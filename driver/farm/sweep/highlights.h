// How `run` ends: a few lines on what came out, and the commands to try next. They go to standard error.
#pragma once
#include "analysis/table/sheet.h"

// Names each axis that had no effect, with the limit that hid it, and warns of rows that mislead.
void highlights_print_remarks(const Sheet *points);
// For a finished result file, in memory that grows with it only if it sweeps layout_seed. An unreadable file gets none.
void highlights_print(Arena *arena, const char *path, bool is_search);
