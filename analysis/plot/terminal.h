// A chart as text, for a terminal.
#pragma once
#include "analysis/plot/chart.h"

// Prints nothing if it fails, which only gnuplot can make it do.
bool terminal_print(Arena *arena, const Chart *chart, int columns, FILE *out, Error *error);
