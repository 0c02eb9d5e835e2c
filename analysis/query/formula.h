// A formula over the columns of a point, such as 'energy_uj * time_us'. It has the operators and functions of expr.h,
// but every number is real, so 'cycles / sms' keeps its fraction. It is worked out for each point, before any mean over
// workloads or seeds. A column's name is a formula too.
#pragma once
#include "analysis/query/goals.h"

typedef struct {
  const Expr *expr;
  VECTOR(size_t) inputs; // the columns that it reads, by their places in the schema
} Formula;

// The caller locates errors.
bool formula_parse(Arena *arena, const Schema *schema, const char *text, Formula *formula, Error *error);
// `inputs` has a value for each of formula->inputs. The result is NaN where an input is missing, and it also is after a
// failure, such as a division by zero.
bool formula_evaluate(const Formula *formula, const Value *inputs, double *result, Error *error);

// Gives the sheet a last column that is named as the formula is written. A text that is NULL, a plain name or the name
// of a column adds nothing. Earlier pointers to the sheet's columns are void afterwards.
// A point at which the formula fails has no value, and it is an error if that leaves none with one.
bool formula_add_column(Sheet *points, const char *flag, const char *text, Error *error);
bool formula_add_goals(Sheet *points, GoalNames goals, Error *error);
bool formula_is_plain_name(const char *text);
