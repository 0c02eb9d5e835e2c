// Which designs of a large result a page holds. First come the best, then the front of the goal and the area, then
// those that lead in each other pair of metrics, and last a random sample to show the bulk.
// The leaders of a pair are found without sorting: the first metric is cut into strips, each of which has a best design
// in the second. A metric is held as two bytes for each design meanwhile.
#include "analysis/report/explorer.h"

#include "sim/base/bits.h"
#include <math.h>

enum { STRIP_COUNT = 256, NO_PLACE = UINT16_MAX };
#define NO_ROW UINT32_MAX
enum { BEST_SHARE = 20, FRONT_SHARE = 4, LEADER_SHARE = 3 }; // each may take one in so many of the rows

typedef struct {
  bool *is_taken; // for each row
  size_t count;
} RowChoice;

static void take(RowChoice *choice, uint32_t row) {
  choice->count += !choice->is_taken[row];
  choice->is_taken[row] = true;
}

// At even steps, with both ends.
static void take_some(RowChoice *choice, Rows rows, size_t most) {
  size_t count = min64(rows.count, most);
  for (size_t i = 0; i < count; i++) take(choice, rows.rows[i * (rows.count - 1) / max64(count - 1, 1)]);
}

// For each row, its place between the best value, which is 0, and the worst. The scale is logarithmic if it can be.
static uint16_t *place_rows(Arena *arena, const Study *study, const char *metric) {
  Arena scratch = arena_scratch(arena);
  size_t count = study->ranked.table.row_count;
  Column column = sheet_borrow(&study->ranked, table_find(&study->ranked.table, metric), &scratch);
  Mean range = {0};
  for (size_t row = 0; row < count; row++) mean_add(&range, column_real(&column, row));
  bool is_max = explorer_is_max(study, metric);
  uint16_t *places = arena_alloc(arena, count, sizeof *places);
  for (size_t row = 0; row < count; row++) {
    double value = column_real(&column, row);
    double share = range.least > 0 ? log(value / range.least) / log(range.most / range.least)
                                   : (value - range.least) / (range.most - range.least);
    places[row] = isnan(share) ? NO_PLACE : (uint16_t)((is_max ? 1 - share : share) * (NO_PLACE - 1));
  }
  arena_free(&scratch);
  return places;
}

static void take_leaders(RowChoice *choice, const uint16_t *first, const uint16_t *second, size_t row_count,
                         size_t most) {
  uint32_t best[STRIP_COUNT], leaders[STRIP_COUNT];
  for (size_t strip = 0; strip < STRIP_COUNT; strip++) best[strip] = NO_ROW;
  for (uint32_t row = 0; row < row_count; row++) {
    if (first[row] == NO_PLACE || second[row] == NO_PLACE) continue;
    uint32_t *rival = &best[first[row] * STRIP_COUNT / NO_PLACE];
    if (*rival == NO_ROW || second[row] < second[*rival] ||
        (second[row] == second[*rival] && first[row] < first[*rival]))
      *rival = row;
  }
  Rows front = {leaders, 0};
  for (size_t strip = 0; strip < STRIP_COUNT; strip++)
    if (best[strip] != NO_ROW && (!front.count || second[best[strip]] < second[leaders[front.count - 1]]))
      leaders[front.count++] = best[strip];
  take_some(choice, front, most);
}

static void take_leaders_of_pairs(Arena *scratch, const Study *study, Phrases metrics, RowChoice *choice, size_t most) {
  uint16_t **places = arena_alloc(scratch, metrics.count, sizeof *places);
  size_t pair_count = metrics.count * (metrics.count - 1) / 2;
  for (size_t i = 0; i < metrics.count; i++) {
    places[i] = place_rows(scratch, study, metrics.items[i]);
    for (size_t j = 0; j < i; j++)
      take_leaders(choice, places[j], places[i], study->ranked.table.row_count, most / pair_count);
  }
}

Rows explorer_choose_rows(const Study *study, Phrases metrics, size_t limit) {
  Rows sorted = study->sorted;
  if (sorted.count <= limit) return sorted;
  Arena scratch = arena_scratch(study->arena);
  RowChoice choice = {arena_alloc(&scratch, study->ranked.table.row_count, sizeof(bool)), 0};
  take_some(&choice, (Rows){sorted.rows, limit / BEST_SHARE}, limit);
  take_some(&choice, study->front, limit / FRONT_SHARE);
  take_leaders_of_pairs(&scratch, study, metrics, &choice, limit / LEADER_SHARE);
  for (uint64_t draw = 1; choice.count < limit; draw++) take(&choice, sorted.rows[mix64(draw) % sorted.count]);
  Rows chosen = {arena_alloc(study->arena, limit, sizeof(uint32_t)), 0};
  for (size_t i = 0; i < sorted.count; i++)
    if (choice.is_taken[sorted.rows[i]]) chosen.rows[chosen.count++] = sorted.rows[i];
  arena_free(&scratch);
  return chosen;
}
