// Functions that give the same bits on every host. Those of the C library do not: their last bit depends on its version
// and on whether the CPU fuses a multiply with an add, and one such bit can change which design a search tries next.
// These use only operations that IEEE 754 defines exactly, in a fixed order.
#pragma once
#include <stddef.h>

double portable_log(double x); // x is positive and finite
double portable_exp(double x);

// e to the power of -x, for x from 0 on, to within 1e-12. It has no branch, so a loop over it becomes vector code.
static inline double portable_decay(double x) {
  double t = x * (1.0 / 256);
  double root = 1 / (1 + t * (1 + t * (1.0 / 2 + t * (1.0 / 6 + t * (1.0 / 24 + t * (1.0 / 120))))));
  for (int i = 0; i < 8; i++) root *= root;
  return root;
}

// Four sums run side by side, whatever the width of the host's vectors.
static inline double portable_dot(const double *a, const double *b, size_t count) {
  typedef double Pair __attribute__((vector_size(16), aligned(8), may_alias));
  Pair low = {0, 0};
  Pair high = {0, 0};
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    low += *(const Pair *)(a + i) * *(const Pair *)(b + i);
    high += *(const Pair *)(a + i + 2) * *(const Pair *)(b + i + 2);
  }
  double sum = (low[0] + high[0]) + (low[1] + high[1]);
  for (; i < count; i++) sum += a[i] * b[i];
  return sum;
}

// For a standard normal variable X: the chance that it is below z, and the mean of max(z - X, 0).
double normal_below(double z);
double normal_shortfall(double z);
