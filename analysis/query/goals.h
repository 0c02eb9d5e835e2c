// Goals, such as least time or most throughput, and the order that they give to rows.
#pragma once
#include "analysis/table/prose.h"

typedef struct {
  const Column *column; // loaded, and of numbers
  bool is_max;
} Goal;

typedef VECTOR(Goal) Goals;

// Goals as a user gives them: names of columns.
typedef struct {
  Phrases maximised;
  Phrases minimised;
} GoalNames;

// Some rows of a table, by their numbers.
typedef struct {
  uint32_t *rows;
  size_t count;
} Rows;

// Whether more of a metric is commonly taken to be better.
bool goal_is_max_by_default(const char *metric);
bool goal_formula_is_max_by_default(Arena *arena, const char *formula); // 'gops / power_w' is, and its inverse is not
// What "fastest" means: "time_us" if each workload does the same work at every point, and "gops" if it does not.
const char *goal_speed_metric(const Sheet *points);
// What to say with "gops". Rows cannot tell a larger problem from wasteful code for the same one.
#define GOAL_THROUGHPUT_NOTE                                                                                           \
  "Points differ in their number of instructions, so speed here is throughput (gops). If they solve the same "         \
  "problem, rank them with --min time_us."

// The column `round` of a search's result, not yet loaded; or NULL.
const Column *goal_rounds(const Sheet *points);

// The row's value, with the sign that makes less better. It is NaN if the value is missing.
double goal_cost(Goal goal, uint32_t row);
const char *goal_phrase(Arena *arena, Goal goal); // "least time_us"
// Puts the best rows first: by the first goal, then by the next, then by their number. Each has every goal's value.
void goals_sort_rows(Arena *arena, Goals goals, Rows rows);
// All rows that have a value for every goal, in that order.
Rows goals_sort(Arena *arena, Goals goals, size_t row_count);
