#include "driver/farm/search/summary.h"

#include "analysis/table/groups.h"
#include "analysis/table/prose.h"
#include "driver/job/space/lattice.h"

enum { GOAL_LETTERS = 40 };

// The front is not empty.
static const Trial *best_by(const History *history, size_t goal) {
  const Trial *best = &history->trials.items[history->front.items[0]];
  for (size_t i = 1; i < history->front.count; i++) {
    const Trial *trial = &history->trials.items[history->front.items[i]];
    if (history_cost(history, goal, trial->numbers[goal]) < history_cost(history, goal, best->numbers[goal]))
      best = trial;
  }
  return best;
}

static const char *goal_text(const History *history, const Trial *trial, size_t goal) {
  Arena *arena = history->arena;
  return arena_printf(arena, "%s %s", prose_label(arena, history->targets.list.items[goal].text, GOAL_LETTERS),
                      prose_number(arena, trial->numbers[goal]));
}

static uint64_t key_of_goals(const History *history, const Trial *trial) {
  uint64_t key = 0;
  for (size_t goal = 0; goal < history->targets.goal_count; goal++)
    key += value_hash(value_of_real(trial->numbers[goal]), goal);
  return key;
}

// The history keeps only the first of the designs that tie in every goal, but `best` lists them all.
static size_t count_front(const History *history) {
  Arena arena = arena_scratch(history->arena);
  Map front = {0};
  size_t count = 0;
  for (size_t i = 0; i < history->front.count; i++)
    *map_slot(&arena, &front, key_of_goals(history, &history->trials.items[history->front.items[i]])) = 1;
  for (const Trial *trial = history->trials.items; trial < history->trials.items + history->trials.count; trial++)
    count += trial->has_numbers && history_excess(history, trial) == 0 && map_get(&front, key_of_goals(history, trial));
  arena_free(&arena);
  return count;
}

const char *summary_so_far(const History *history) {
  Arena *arena = history->arena;
  if (!history->front.count) return history->measured ? "no design meets subject_to yet" : "no design has a result yet";
  const char *best = goal_text(history, best_by(history, 0), 0);
  return history->targets.goal_count == 1 ? arena_printf(arena, "best %s", best)
                                          : arena_printf(arena, "best %s, front of %zu", best, count_front(history));
}

static const char *level_text(const History *history, const Dimension *dimension, uint64_t level) {
  const Space *space = history->space;
  Arena *arena = history->arena;
  if (dimension->is_archs) return arena_printf(arena, "arch=%s", space->inputs.archs.items[level].name);
  if (dimension->variable)
    return arena_printf(arena, "%s=%s", dimension->variable->name.text,
                        prose_value(arena, lattice_value(dimension, level)));
  const char *label = space->designs ? space->designs->cells[level].word : NULL;
  return label ? arena_printf(arena, "design=%s", label) : arena_printf(arena, "row %zu of points", (size_t)level + 1);
}

static void print_trial(const History *history, const char *lead, const Trial *trial, FILE *out) {
  Arena *arena = history->arena;
  const Lattice *lattice = history->space->lattice;
  Phrases goals = {0};
  Phrases levels = {0};
  for (size_t goal = 0; goal < history->targets.goal_count; goal++)
    prose_add(arena, &goals, "%s", goal_text(history, trial, goal));
  for (size_t i = 0; i < lattice->dimensions.count; i++)
    prose_add(arena, &levels, "%s", level_text(history, &lattice->dimensions.items[i], trial->design[i]));
  prose_print_line(arena, out, "%s: %s, with %s", lead, prose_join(arena, goals, ", "),
                   prose_join(arena, levels, ", "));
}

static void print_nearest(const History *history, FILE *out) {
  const Trial *nearest = NULL;
  for (const Trial *trial = history->trials.items; trial < history->trials.items + history->trials.count; trial++)
    if (trial->has_numbers && (!nearest || history_excess(history, trial) < history_excess(history, nearest)))
      nearest = trial;
  if (nearest)
    print_trial(history, "No design that was tried meets subject_to. The nearest", nearest, out);
  else
    fputs("No design that was tried ran on every workload and gave each goal and constraint a value.\n", out);
}

void summary_print(const History *history, FILE *out) {
  const Targets *targets = &history->targets;
  Arena *arena = history->arena;
  if (!history->front.count) {
    print_nearest(history, out);
    return;
  }
  if (targets->goal_count > 1) fprintf(out, "The front has %s.\n", prose_count(arena, count_front(history), "design"));
  for (size_t goal = 0; goal < (history->front.count > 1 ? targets->goal_count : 1); goal++) {
    const Target *target = &targets->list.items[goal];
    const char *lead =
        arena_printf(arena, "%s %s", target->is_max ? "Most" : "Least", prose_label(arena, target->text, GOAL_LETTERS));
    print_trial(history, history->front.count > 1 ? lead : "Best", best_by(history, goal), out);
  }
}
