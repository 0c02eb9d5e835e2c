#include "driver/farm/search/climb.h"

#include "driver/job/space/lattice.h"
#include <string.h>

enum { ANYWHERE_ONE_IN = 4, CLIMBS_PER_PICK = 3, MOST_CHANGES = 4 };

// Steps of each order of magnitude are equally likely, so a long axis is both crossed and tuned finely.
static uint64_t other_level(Dice *dice, uint64_t level, uint64_t count, bool is_word) {
  if (is_word || count == 2) return (level + 1 + dice_below(dice, count - 1)) % count;
  uint64_t step = 1 + dice_below(dice, UINT64_C(1) << dice_below(dice, highest_bit(count) + 2));
  bool goes_up = !level || (level + 1 < count && dice_below(dice, 2));
  return goes_up ? min64(level + step, count - 1) : level - min64(step, level);
}

static Prospect *assess(Climb *climb, const uint64_t *design) {
  const History *history = climb->outlook->history;
  uint64_t key = history_key(history, design);
  if (map_get(&history->tried, key) || (*map_slot(climb->outlook->arena, &climb->seen, key))++) return NULL;
  Prospect *prospect = outlook_assess(climb->outlook, design);
  if (prospect) *VECTOR_ADD(climb->outlook->arena, climb->prospects, 1) = prospect;
  return prospect;
}

static Prospect *assess_neighbour(Climb *climb, const uint64_t *from) {
  const History *history = climb->outlook->history;
  const Dimension *dimensions = history->space->lattice->dimensions.items;
  uint64_t design[history->kinds.count];
  memcpy(design, from, sizeof design);
  for (int changes = 0; !changes || (changes < MOST_CHANGES && dice_below(climb->dice, 2)); changes++) {
    size_t i = dice_below(climb->dice, history->kinds.count);
    design[i] = other_level(climb->dice, design[i], dimensions[i].count, history->kinds.is_word[i]);
  }
  return assess(climb, design);
}

static const uint64_t *any_parent(Climb *climb) {
  return climb->outlook->history->trials.items[climb->parents.items[dice_below(climb->dice, climb->parents.count)]]
      .design;
}

void climb_scatter(Climb *climb, size_t count) {
  const Lattice *lattice = climb->outlook->history->space->lattice;
  uint64_t design[lattice->dimensions.count];
  for (size_t turn = 0; turn < count; turn++) {
    if (turn % ANYWHERE_ONE_IN) {
      assess_neighbour(climb, any_parent(climb));
      continue;
    }
    for (size_t i = 0; i < lattice->dimensions.count; i++)
      design[i] = dice_below(climb->dice, lattice->dimensions.items[i].count);
    assess(climb, design);
  }
}

// The place of the best of the prospects `first`, `first + stride` and so on. A stale score is an upper bound.
static size_t find_best(Climb *climb, size_t first, size_t stride) {
  Prospect **prospects = climb->prospects.items;
  size_t best = first;
  for (size_t i = first; i < climb->prospects.count; i += stride)
    if (prospects[i]->score > prospects[best]->score) best = i;
  outlook_renew(climb->outlook, prospects[best]);
  for (size_t i = first; i < climb->prospects.count; i += stride) {
    if (prospects[i]->score <= prospects[best]->score) continue;
    if (prospects[i]->picks_seen < climb->outlook->pick_count) outlook_renew(climb->outlook, prospects[i]);
    if (prospects[i]->score > prospects[best]->score) best = i;
  }
  return best;
}

static void climb_from(Climb *climb, const Prospect *top, size_t effort) {
  for (size_t turn = 0; turn < effort; turn++) {
    const Prospect *neighbour = assess_neighbour(climb, top->design);
    if (neighbour && neighbour->score > top->score) top = neighbour;
  }
}

// The first climb starts from the best prospect. The others start from the best of a few, and so find other peaks.
Prospect *climb_pick(Climb *climb, size_t effort) {
  if (!climb->prospects.count) return NULL;
  for (size_t i = 0; i < CLIMBS_PER_PICK && effort >= CLIMBS_PER_PICK; i++) {
    size_t stride = i ? 1 + climb->prospects.count / 8 : 1;
    climb_from(climb, climb->prospects.items[find_best(climb, dice_below(climb->dice, stride), stride)],
               effort / CLIMBS_PER_PICK);
  }
  size_t best = find_best(climb, 0, 1);
  Prospect *pick = climb->prospects.items[best];
  climb->prospects.items[best] = climb->prospects.items[--climb->prospects.count];
  return pick;
}
