// From the names that a user gives `warpfarm plot` to a chart. Messages name that command's flags.
#pragma once
#include "analysis/plot/chart.h"
#include "analysis/query/goals.h"
#include "analysis/query/sqlite/sql.h"

// Any text may be NULL.
typedef struct {
  const char *x;
  const char *y;        // a column, or "stalls"
  const char *z;        // the colour of a heat map, or of a Pareto plot's dots
  const char *by;       // the column that gives the series
  const char *kind;     // one of chart_kind_words
  const char *combine;  // one of combine_words
  const char *where;    // a condition in SQL
  const char *baseline; // NAME=VALUE, of the column `speedup` that the points have
  const char *title;
  Phrases maximised; // the axes of a Pareto plot on which more is better
  Phrases minimised; // the axes of a Pareto plot on which less is better
} PlotRequest;

// A request without columns gets the front of a search's first three goals, or its one goal by round.
void plot_request_default_to_search(Arena *arena, PlotRequest *request, GoalNames goals);
// Whether it has two metrics and a colour, but no kind. That makes a heat map, though a front may be meant.
bool plot_request_may_mean_front(const Table *table, const PlotRequest *request);
// Finds the word that follows a flag. It leaves *index as it is if there is no word.
bool plot_request_word(Arena *arena, const char *flag, const char *word, const char *const *words, size_t count,
                       int *index, Error *error);
bool plot_request_chart(SqlTables tables, const PlotRequest *request, Chart *chart, Error *error);
