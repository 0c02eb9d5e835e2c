// What a search has found, in words.
#pragma once
#include "driver/farm/search/history.h"

// A short phrase for the line of progress.
const char *summary_so_far(const History *history);
// The best design by each goal, or why there is none.
void summary_print(const History *history, FILE *out);
