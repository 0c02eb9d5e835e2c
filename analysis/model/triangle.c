#include "analysis/model/triangle.h"

#include "analysis/model/portable.h"
#include <assert.h>
#include <math.h>

void triangle_factor(double *lower, size_t size) {
  for (size_t i = 0; i < size; i++) {
    double *row = lower + triangle_start(i);
    triangle_solve(lower, i, row);
    double rest = row[i] - portable_dot(row, row, i);
    assert(rest > 0);
    row[i] = sqrt(rest);
  }
}

// The entries before `first` are zero, and stay so.
static void solve_from(const double *lower, size_t first, size_t size, double *vector) {
  for (size_t i = first; i < size; i++) {
    const double *row = lower + triangle_start(i);
    vector[i] = (vector[i] - portable_dot(row + first, vector + first, i - first)) * (1 / row[i]);
  }
}

void triangle_solve(const double *lower, size_t size, double *vector) { solve_from(lower, 0, size, vector); }

void triangle_solve_transposed(const double *lower, size_t size, double *vector) {
  for (size_t i = size; i--;) {
    const double *row = lower + triangle_start(i);
    double solved = vector[i] /= row[i];
    for (size_t j = 0; j < i; j++) vector[j] -= solved * row[j];
  }
}

void triangle_invert(const double *lower, size_t size, double *scratch, double *inverse) {
  for (size_t i = 0; i < size; i++) {
    double *column = scratch + i * size; // of the inverse of L
    for (size_t j = i; j < size; j++) column[j] = j == i;
    solve_from(lower, i, size, column);
    for (size_t j = 0; j <= i; j++)
      inverse[triangle_start(i) + j] = portable_dot(column + i, scratch + j * size + i, size - i);
  }
}
