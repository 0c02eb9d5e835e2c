// Cholesky's factorisation, in a fixed order of operations. BLAS and LAPACK choose their kernels by the CPU, and so
// give other last bits on other hosts. A triangle is stored row after row, and row i has i + 1 entries.
#pragma once
#include <stddef.h>

static inline size_t triangle_start(size_t row) { return row * (row + 1) / 2; }

// Turns the lower half of a positive definite matrix into L, such that the matrix is L times L transposed.
void triangle_factor(double *lower, size_t size);
// These solve in place: with L, and with L transposed.
void triangle_solve(const double *lower, size_t size, double *vector);
void triangle_solve_transposed(const double *lower, size_t size, double *vector);
// The lower half of the inverse of the matrix that was factored. `scratch` has room for size * size entries.
void triangle_invert(const double *lower, size_t size, double *scratch, double *inverse);
