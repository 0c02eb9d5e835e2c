// Finds the designs that score best in an outlook, by changing a few levels of good ones and keeping what helps.
#pragma once
#include "driver/farm/search/outlook.h"
#include "sim/base/bits.h"

typedef struct {
  uint64_t state;
} Dice;

static inline uint64_t dice_below(Dice *dice, uint64_t count) { return mix64(++dice->state) % count; }

typedef struct {
  Outlook *outlook;
  Dice *dice;
  TrialNumbers parents; // good trials, from which climbs start
  VECTOR(Prospect *) prospects;
  Map seen; // the keys of the designs that have been assessed
} Climb;

// Assesses about so many designs: some anywhere, and some near the parents.
void climb_scatter(Climb *climb, size_t count);
// Assesses about `effort` more, and takes out the best of all. NULL if there is none.
Prospect *climb_pick(Climb *climb, size_t effort);
