// A design is as far behind another as in the goal in which it is furthest behind. A search's gap is the geometric
// mean, over the designs of its final front, of how far the nearest design so far is behind. With one goal, that is the
// best so far against the best of all.
#include "analysis/report/convergence.h"

#include "analysis/query/pareto.h"
#include "analysis/report/findings.h"
#include "sim/base/bits.h"
#include <math.h>

enum { TARGET_LIMIT = 200 }; // of a larger front, so many designs are taken at even steps
static const double NEAR = 0.01;

// For each row, the logarithm of each goal, with the sign that makes less better. NULL if a goal has none.
static double *log_costs(Arena *arena, Goals goals, Rows rows) {
  double *costs = arena_alloc(arena, rows.count * goals.count, sizeof *costs);
  for (size_t i = 0; i < rows.count; i++)
    for (size_t goal = 0; goal < goals.count; goal++) {
      double value = column_real(goals.items[goal].column, rows.rows[i]);
      if (value <= 0) return NULL;
      costs[i * goals.count + goal] = goals.items[goal].is_max ? -log(value) : log(value);
    }
  return costs;
}

typedef struct {
  const Study *study;
  Groups rounds; // of the points
  Rows designs;
  const double *costs;
} SearchHistory;

// Adds to each round's sum how far the search was behind the target then.
static void add_gaps(Arena *scratch, const SearchHistory *history, const double *target, double *sums) {
  const Study *study = history->study;
  size_t width = study_asked_goals(study).count;
  double *least = arena_alloc(scratch, history->rounds.count, sizeof *least);
  for (size_t round = 0; round < history->rounds.count; round++) least[round] = NAN; // which fmin passes over
  for (size_t i = 0; i < history->designs.count; i++) {
    double behind = 0;
    for (size_t goal = 0; goal < width; goal++) behind = fmax(behind, history->costs[i * width + goal] - target[goal]);
    uint32_t round =
        group_of(history->rounds, designs_point(&study->designs, study->design_numbers[history->designs.rows[i]], 0));
    least[round] = fmin(least[round], behind);
  }
  double so_far = NAN;
  for (size_t round = 0; round < history->rounds.count; round++) {
    so_far = fmin(so_far, least[round]);
    sums[round] += so_far;
  }
}

static double *find_gaps(Arena *scratch, const Study *study, Groups rounds) {
  Goals goals = study_asked_goals(study);
  SearchHistory history = {study, rounds, .designs = goals_sort(scratch, goals, study->ranked.table.row_count)};
  history.costs = log_costs(scratch, goals, history.designs);
  if (!history.costs || !history.designs.count) return NULL;
  Rows front = goals.count > 1 ? pareto_front(scratch, goals, history.designs) : (Rows){history.designs.rows, 1};
  const double *targets = log_costs(scratch, goals, front);
  double *gaps = arena_alloc(study->arena, rounds.count, sizeof *gaps);
  size_t count = min64(front.count, TARGET_LIMIT);
  for (size_t i = 0; i < count; i++) add_gaps(scratch, &history, &targets[i * front.count / count * goals.count], gaps);
  for (size_t round = 0; round < rounds.count; round++) gaps[round] = expm1(gaps[round] / (double)count);
  return gaps;
}

Convergence convergence_find(const Study *study) {
  const Sheet *points = study->designs.points;
  const Column *head = goal_rounds(points);
  if (!head) return (Convergence){0};
  Groups rounds = groups_of_column(study->arena, sheet_load(points, head), points->table.row_count);
  if (!rounds.count || isnan(column_real(head, rounds.firsts[0]))) return (Convergence){0};
  Arena scratch = arena_scratch(study->arena);
  double *gaps = find_gaps(&scratch, study, rounds);
  arena_free(&scratch);
  return (Convergence){gaps ? rounds.count : 0, head, rounds.firsts, gaps};
}

Phrases findings_search(const Study *study) {
  Arena *arena = study->arena;
  Convergence search = convergence_find(study);
  Phrases found = {0}, goals = {0};
  if (search.round_count < 2) return found;
  size_t first = 0, near = 0, last = search.round_count - 1;
  while (isnan(search.gaps[first])) first++;
  while (!(search.gaps[near] <= NEAR)) near++;
  Goals asked = study_asked_goals(study);
  for (size_t i = 0; i < asked.count; i++) *VECTOR_ADD(arena, goals, 1) = goal_phrase(arena, asked.items[i]);
  const char *start = first == near ? ""
                                    : arena_printf(arena, " After round %.0f it was %s behind.",
                                                   column_real(search.rounds, search.rows[first]),
                                                   prose_percent(arena, search.gaps[first]));
  prose_add(arena, &found, "For %s, it came within 1%% of its final %s in round %.0f of %.0f.%s %s",
            prose_list(arena, goals), goals.count > 1 ? "front" : "best", column_real(search.rounds, search.rows[near]),
            column_real(search.rounds, search.rows[last]), start,
            4 * near > 3 * last ? "It was still gaining near its end, so a larger budget may find more."
                                : "Its last rounds gained little, which is no proof that nothing better exists.");
  return found;
}
