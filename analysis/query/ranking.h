// The best designs for one goal, or the Pareto front for several, as `warpfarm best` prints them.
#pragma once
#include "analysis/query/goals.h"
#include "analysis/query/sqlite/sql.h"

typedef struct {
  const char *where;      // a condition in SQL, or NULL
  GoalNames goals;        // without any, the goal is speed
  size_t top;             // the rows to show, or 0 for ten of a ranking and all of a front
  bool shows_all_derived; // a table for people shows derived parameters only if they are few
} RankingRequest;

typedef struct {
  Table table;
  const Sheet *points; // those that were selected
  Phrases notes;       // sentences on what the table is a table of, and on what was left out
} Ranking;

bool ranking_make(SqlTables tables, const RankingRequest *request, Ranking *ranking, Error *error);
