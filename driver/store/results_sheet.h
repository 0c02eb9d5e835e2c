// A result file as the sheets that analysis/ works on.
#pragma once
#include "analysis/query/goals.h"
#include "analysis/query/sqlite/sql.h"
#include "driver/store/results.h"

#define BASELINE_FLAG                                                                                                  \
  { "--baseline", "NAME=VALUE", "add `speedup`, against the row that has this value and is otherwise the same", false }

#define UNCONSTRAINED_FLAG                                                                                             \
  { "--unconstrained", NULL, "also count the designs that break a search's subject_to", false }

typedef struct {
  Results results;
  Sheet points;
  Sheet parts; // only if tables.parts is set
  SqlTables tables;
  Error fault; // of both sheets
} ResultsSheet;

// With a `baseline`, which is NAME=VALUE or NULL, the points have a last column `speedup`.
// The result must stay where it is. Close its `results` also after a failure.
bool results_sheet_open(Arena *arena, const char *path, const char *baseline, ResultsSheet *file, Error *error);
// Like results_sheet_open, for a command that holds designs against each other. It reads their labels at once.
bool results_sheet_open_designs(Arena *arena, const char *path, const char *baseline, ResultsSheet *file, Error *error);
// If the result is a search's, its goals become `goals`, unless some are there already. With `is_constrained`, the
// points also get the CONSTRAINT_COLUMN of designs.h.
bool results_sheet_recall_search(ResultsSheet *file, bool is_constrained, GoalNames *goals, Error *error);
