#include "analysis/query/ranking.h"

#include "analysis/query/design_table.h"
#include "analysis/query/designs.h"
#include "analysis/query/pareto.h"
#include "analysis/query/ties.h"
#include "sim/base/bits.h"

enum { DEFAULT_TOP = 10, FEW_DERIVED = 2 };

typedef struct {
  Arena *arena;
  const RankingRequest *request;
  Selection selection;
  Designs designs;
  Goals goals;
  Rows ranked; // the designs that have a value for every goal
  Rows found;  // the front, or for one goal all that are ranked
} Ranker;

static bool find_goals(Ranker *ranker, Error *error) {
  if (!designs_find_goals(&ranker->designs, ranker->request->goals, &ranker->goals, error)) return false;
  if (ranker->goals.count) return true;
  const char *speed = goal_speed_metric(ranker->selection.rows);
  *VECTOR_ADD(ranker->arena, ranker->goals, 1) =
      (Goal){sheet_column(&ranker->designs.sheet, speed), goal_is_max_by_default(speed)};
  return true;
}

static void rank(Ranker *ranker) {
  const Sheet *sheet = &ranker->designs.sheet;
  if (ranker->goals.count > 1) {
    ranker->ranked = goals_sort(ranker->arena, ranker->goals, sheet->table.row_count);
    ranker->found = pareto_front(ranker->arena, ranker->goals, ranker->ranked);
    return;
  }
  // Among equals in the one goal, the smaller chip comes first.
  Goal with_area[] = {ranker->goals.items[0], {sheet_column(sheet, "area_mm2"), false}};
  ranker->ranked = ranker->found = goals_sort(ranker->arena, (Goals){with_area, 2, 2}, sheet->table.row_count);
}

static Phrases goal_names(const Ranker *ranker) {
  Phrases names = {0};
  for (size_t i = 0; i < ranker->goals.count; i++)
    *VECTOR_ADD(ranker->arena, names, 1) = ranker->goals.items[i].column->name;
  return names;
}

static Table make_table(const Ranker *ranker) {
  static const char *const ALWAYS_SHOWN[] = {"speedup", "time_us", "area_mm2"};
  Arena *arena = ranker->arena;
  Phrases metrics = goal_names(ranker);
  Columns constrained = ranker->selection.named;
  for (size_t i = 0; i < constrained.count; i++)
    if (constrained.items[i]->kind != VALUE_WORD) *VECTOR_ADD(arena, metrics, 1) = constrained.items[i]->name;
  for (size_t i = 0; i < LENGTH(ALWAYS_SHOWN); i++) *VECTOR_ADD(arena, metrics, 1) = ALWAYS_SHOWN[i];
  if (ranker->designs.workloads.count == 1) *VECTOR_ADD(arena, metrics, 1) = "bottleneck";
  size_t top = ranker->request->top;
  if (!top) top = ranker->goals.count == 1 ? DEFAULT_TOP : SIZE_MAX;
  Rows shown = {ranker->found.rows, min64(ranker->found.count, top)};
  return design_table_make(ranker->selection.all, &ranker->designs.sheet, shown, metrics,
                           ranker->request->shows_all_derived ? SIZE_MAX : FEW_DERIVED);
}

static const char *headline(const Ranker *ranker, size_t shown) {
  Arena *arena = ranker->arena;
  const char *noun = designs_noun(&ranker->designs);
  if (!ranker->ranked.count) {
    bool none_selected = ranker->request->where && !ranker->selection.rows->table.row_count;
    return arena_printf(arena, "No %s %s.", noun, none_selected ? "meets --where" : "is left");
  }
  Phrases goals = {0};
  for (size_t i = 0; i < ranker->goals.count; i++)
    *VECTOR_ADD(arena, goals, 1) = goal_phrase(arena, ranker->goals.items[i]);
  const char *ranked = prose_count(arena, ranker->ranked.count, noun);
  if (goals.count == 1) return arena_printf(arena, "The best %zu of %s, by %s.", shown, ranked, goals.items[0]);
  return arena_printf(arena, "The Pareto front for %s has %s of %s%s.", prose_list(arena, goals),
                      prose_count(arena, ranker->found.count, ""), ranked,
                      shown < ranker->found.count ? "; these are its first" : "");
}

static Phrases make_notes(const Ranker *ranker, size_t shown) {
  Arena *arena = ranker->arena;
  const Designs *designs = &ranker->designs;
  size_t ranked = ranker->ranked.count;
  bool has_several_workloads = designs->workloads.count > 1;
  Phrases notes = {0};
  prose_add(arena, &notes, "%s", headline(ranker, shown));
  if (ranked && ranker->goals.items->is_max && !ranker->request->goals.maximised.count)
    prose_add(arena, &notes, GOAL_THROUGHPUT_NOTE);
  if (ranked && has_several_workloads)
    prose_add(arena, &notes, "Each metric is the geometric mean over %s.", prose_list(arena, designs->workloads));
  const char *left_out = designs_left_out(designs, ranker->request->where);
  if (left_out) prose_add(arena, &notes, "%s", left_out);
  if (ranked < designs->sheet.table.row_count)
    prose_add(arena, &notes, "Left out: %s without a value of %s%s.",
              prose_count(arena, designs->sheet.table.row_count - ranked, designs_noun(designs)),
              prose_join(arena, goal_names(ranker), " or "), has_several_workloads ? " on some workload" : "");
  if (!ranked && has_several_workloads && designs->points->table.row_count)
    prose_add(arena, &notes, "To rank the points of one workload, add --where \"workload = 'NAME'\".");
  return notes;
}

bool ranking_make(SqlTables tables, const RankingRequest *request, Ranking *ranking, Error *error) {
  Ranker ranker = {.arena = tables.points->arena, .request = request};
  if (!seeds_select(tables, request->where, &ranker.selection, error) ||
      !designs_make(&ranker.selection, &ranker.designs, error) || !find_goals(&ranker, error))
    return false;
  rank(&ranker);
  ranking->points = ranker.selection.rows;
  ranking->table = make_table(&ranker);
  ranking->notes = make_notes(&ranker, ranking->table.row_count);
  if (ranker.designs.seeds && ranker.found.count)
    ties_add(&ranker.designs, ranker.goals, ranker.ranked, ranker.found, ranking);
  return sheet_check(tables.points, error);
}
