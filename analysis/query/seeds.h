// Points that differ only in layout_seed are one point, measured several times. Analysis takes their mean, and the
// range from the least to the greatest is its spread. Two results whose spreads overlap are a tie.
#pragma once
#include "analysis/query/sqlite/sql.h"
#include "analysis/table/mean.h"
#include <math.h>

#define SEED_COLUMN "layout_seed"

typedef struct {
  // A row for each set of such points. A metric is their geometric mean, or their plain mean if one is 0, and a word is
  // their commonest. The row is ok only if they all are. layout_seed is no choice here.
  Sheet sheet;
  const Sheet *points;
  uint32_t *rows;   // of `points`, one set after another
  uint32_t *starts; // where each set starts in `rows`, and last where they end
  size_t count;     // the points of the largest set
} Seeds;

// Like sql_select. A point must meet the condition with every seed, unless the condition names layout_seed.
bool seeds_select(SqlTables tables, const char *condition, Selection *selection, Error *error);
// NULL if no two points differ only in their seed.
const Seeds *seeds_average(const Sheet *points);
// Whether a column would lose its values in that mean. The name may be NULL.
bool seeds_are_told_apart_by(const char *name);

// What a row of seeds->sheet has in a column of seeds->points with one seed. `turn` is below seeds->count.
static inline double seeds_value(const Seeds *seeds, const Column *column, size_t row, size_t turn) {
  uint32_t start = seeds->starts[row];
  return column_real(column, seeds->rows[start + turn % (seeds->starts[row + 1] - start)]);
}

typedef struct {
  double least;
  double most;
} Spread;

static inline Spread spread_of(const Mean *mean) { return (Spread){mean->least, mean->most}; }
static inline bool spreads_overlap(Spread a, Spread b) { return a.least <= b.most && b.least <= a.most; }
// Its width, as a share of its middle.
static inline double spread_share(Spread spread) {
  return spread.most > spread.least ? 2 * (spread.most - spread.least) / fabs(spread.most + spread.least) : 0;
}

// Of a row of seeds->sheet, in a column of seeds->points.
Spread seeds_spread(const Seeds *seeds, const Column *column, size_t row);
// "Figures are means over 5 values of layout_seed."
const char *seeds_sentence(const Seeds *seeds);
