// How far a search was, after each round, from what it ended with.
#pragma once
#include "analysis/report/study.h"

typedef struct {
  size_t round_count;   // 0 unless the result is a search's, with goals above 0
  const Column *rounds; // of designs.points
  const uint32_t *rows; // for each round, one of its points
  double *gaps;         // for each round, as a share; NaN until a design has met the constraints
} Convergence;

Convergence convergence_find(const Study *study);
