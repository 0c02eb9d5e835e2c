// The best trials at the start of a round, what would improve on them, and the trials near one of them.
#pragma once
#include "driver/farm/search/outlook.h"

typedef struct {
  const History *history;
  Frontier frontier;
  TrialNumbers trials; // the front, and if that is small, those nearest to joining it
  bool *is_leader;     // for each trial that the history had
  size_t trial_count;
} Leaders;

// Some trial has numbers.
Leaders leaders_find(Arena *arena, const History *history);
// At most `count` trials: most are the nearest to one leader, and the rest are from everywhere. `parents` gets the
// leaders among them.
TrialNumbers leaders_neighbourhood(Arena *arena, const Leaders *leaders, size_t leader, size_t count,
                                   TrialNumbers *parents);
// At most `count` trials, from all times of the search.
TrialNumbers leaders_spread_trials(Arena *arena, const History *history, size_t count);
