// Chooses which unknowns of a response leave home, and says how well the errors determine each.
#pragma once
#include "analysis/model/response.h"

// The estimate of least cost that stepwise regression finds, from home and from `start`, which may be NULL.
Estimate selection_choose(const Response *response, const double *start);

typedef enum {
  CERTAINTY_DETERMINED,
  CERTAINTY_NO_EFFECT,
  CERTAINTY_WEAK,      // its effects drown in the errors
  CERTAINTY_ONE_SIDED, // only a change in one direction would show
  CERTAINTY_ENTANGLED, // several others could have its effects together
  CERTAINTY_CONFOUNDED // another unknown could have its effects
} CertaintyKind;

typedef struct {
  CertaintyKind kind;
  double deviation;       // the standard deviation of its position, if the others that are at home truly are
  double joint_deviation; // the same if they may be wrong too
  size_t rival;           // the other unknown, if it is confounded
} Certainty;

// Fills one for each unknown.
void selection_judge(Arena *arena, const Response *response, const Estimate *estimate, Certainty *certainties);
