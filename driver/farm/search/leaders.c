#include "driver/farm/search/leaders.h"

#include "sim/base/bits.h"
#include <math.h>
#include <stdlib.h>

enum { LEAST_LEADERS = 12, FAR_ONE_IN = 4 };
// Shares of the range of a goal's costs.
static const double MARGIN = 0.06; // beyond the ends of the front, where its fringe begins
static const double BLUR = 0.05;   // within which a trial is near to joining the front

typedef struct {
  double key;
  size_t trial;
} Ranked;

// Keeps the trials with the least keys.
typedef struct {
  size_t wanted;
  size_t count;
  Ranked *items; // room for twice as many as are wanted
  double cutoff;
} Shortlist;

static Shortlist shortlist_start(Arena *arena, size_t wanted) {
  return (Shortlist){wanted, .items = arena_alloc(arena, 2 * wanted, sizeof(Ranked)), .cutoff = INFINITY};
}

static int by_key(const void *left, const void *right) {
  const Ranked *a = left;
  const Ranked *b = right;
  return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->trial > b->trial) - (a->trial < b->trial);
}

static void shortlist_sort(Shortlist *list) {
  qsort(list->items, list->count, sizeof(Ranked), by_key);
  list->count = min64(list->count, list->wanted);
  if (list->count == list->wanted) list->cutoff = list->items[list->count - 1].key;
}

static void shortlist_offer(Shortlist *list, double key, size_t trial) {
  if (key > list->cutoff) return;
  list->items[list->count++] = (Ranked){key, trial};
  if (list->count == 2 * list->wanted) shortlist_sort(list);
}

static void find_costs(const History *history, size_t trial, double *costs) {
  for (size_t goal = 0; goal < history->targets.goal_count; goal++)
    costs[goal] = history_cost(history, goal, history->trials.items[trial].numbers[goal]);
}

static double range_of(const History *history, size_t goal) {
  double range =
      fabs(history_cost(history, goal, history->most[goal]) - history_cost(history, goal, history->least[goal]));
  return range > 0 ? range : 1;
}

static GoalSpan find_span(const History *history, size_t goal) {
  double margin = MARGIN * range_of(history, goal);
  double worst =
      fmax(history_cost(history, goal, history->least[goal]), history_cost(history, goal, history->most[goal]));
  GoalSpan span = {.floor = worst, .fringe = -INFINITY, .bound = worst + 2 * margin};
  for (size_t i = 0; i < history->front.count; i++) {
    double cost = history_cost(history, goal, history->trials.items[history->front.items[i]].numbers[goal]);
    span.floor = fmin(span.floor, cost - margin);
    span.fringe = fmax(span.fringe, cost + margin);
  }
  return span;
}

static Frontier find_frontier(Arena *arena, const History *history) {
  size_t width = history->targets.goal_count;
  GoalSpan *spans = arena_alloc(arena, width, sizeof *spans);
  for (size_t goal = 0; goal < width; goal++) spans[goal] = find_span(history, goal);
  Frontier frontier = frontier_start(arena, width, spans);
  double costs[SEARCH_GOAL_LIMIT] = {0};
  Shortlist front = shortlist_start(arena, history->front.count + 1);
  for (size_t i = 0; i < history->front.count; i++) {
    find_costs(history, history->front.items[i], costs);
    shortlist_offer(&front, costs[0], history->front.items[i]);
  }
  shortlist_sort(&front);
  for (size_t i = 0; i < front.count; i++) {
    find_costs(history, front.items[i].trial, costs);
    frontier_add(&frontier, costs);
  }
  return frontier;
}

// Less is nearer. It is above 0 for a trial that breaks a constraint.
static double distance_from_front(const Leaders *leaders, size_t trial) {
  const History *history = leaders->history;
  double excess = history_excess(history, &history->trials.items[trial]);
  double costs[SEARCH_GOAL_LIMIT];
  double deviations[SEARCH_GOAL_LIMIT];
  if (excess > 0) return excess;
  find_costs(history, trial, costs);
  for (size_t goal = 0; goal < history->targets.goal_count; goal++) deviations[goal] = BLUR * range_of(history, goal);
  return -frontier_gain(&leaders->frontier, costs, deviations);
}

static void add_leader(Arena *arena, Leaders *leaders, size_t trial) {
  leaders->is_leader[trial] = true;
  *VECTOR_ADD(arena, leaders->trials, 1) = trial;
}

Leaders leaders_find(Arena *arena, const History *history) {
  size_t count = history->trials.count;
  Leaders leaders = {history, find_frontier(arena, history), .is_leader = arena_alloc(arena, count, sizeof(bool)),
                     .trial_count = count};
  for (size_t i = 0; i < history->front.count; i++) add_leader(arena, &leaders, history->front.items[i]);
  if (leaders.trials.count >= LEAST_LEADERS) return leaders;
  Shortlist others = shortlist_start(arena, LEAST_LEADERS - leaders.trials.count);
  for (size_t trial = 0; trial < count; trial++)
    if (history->trials.items[trial].has_numbers && !leaders.is_leader[trial])
      shortlist_offer(&others, distance_from_front(&leaders, trial), trial);
  shortlist_sort(&others);
  for (size_t i = 0; i < others.count; i++) add_leader(arena, &leaders, others.items[i].trial);
  return leaders;
}

static double squared_distance(InputKinds kinds, const double *a, const double *b) {
  double sum = 0;
  for (size_t i = 0; i < kinds.count; i++) sum += kinds.is_word[i] ? a[i] != b[i] : (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

TrialNumbers leaders_neighbourhood(Arena *arena, const Leaders *leaders, size_t leader, size_t count,
                                   TrialNumbers *parents) {
  const History *history = leaders->history;
  const Trial *trials = history->trials.items;
  const double *centre = trials[leaders->trials.items[leader]].inputs;
  size_t stride = divide_up(leaders->trial_count * FAR_ONE_IN, count);
  Shortlist nearest = shortlist_start(arena, count);
  for (size_t trial = 0; trial < leaders->trial_count; trial++)
    shortlist_offer(&nearest, trial % stride ? squared_distance(history->kinds, centre, trials[trial].inputs) : 0,
                    trial);
  shortlist_sort(&nearest);
  TrialNumbers chosen = {0};
  for (size_t i = 0; i < nearest.count; i++) {
    size_t trial = *VECTOR_ADD(arena, chosen, 1) = nearest.items[i].trial;
    if (leaders->is_leader[trial]) *VECTOR_ADD(arena, *parents, 1) = trial;
  }
  return chosen;
}

TrialNumbers leaders_spread_trials(Arena *arena, const History *history, size_t count) {
  TrialNumbers chosen = {0};
  count = min64(count, history->trials.count);
  for (size_t i = 0; i < count; i++) *VECTOR_ADD(arena, chosen, 1) = i * history->trials.count / count;
  return chosen;
}
