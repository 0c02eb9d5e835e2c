// What was varied independently in a table of designs. These are the inputs of the model.
#pragma once
#include "analysis/table/groups.h"

typedef struct {
  const Column *column; // it names the factor's levels; NULL for rows of `points` that have no label
  Columns followers;    // the parameters that change with it and with nothing else
  Groups levels;        // the designs, by their value of the factor
} Factor;

typedef struct {
  VECTOR(Factor) list;
  size_t row_count;
} Factors;

Factors factors_find(const Sheet *designs);
const char *factor_name(const Factor *factor);
bool factor_is_number(const Factor *factor);
