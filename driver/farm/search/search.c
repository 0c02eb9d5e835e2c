// The first round is random. Each later one adds a share of the designs so far, so the rounds of a large budget are few
// and large. A model's cost grows with the cube of its examples, so a large round is chosen in parts: each fits the
// models to the trials near one good design, and spends less effort on a pick.
#include "driver/farm/search/search.h"

#include "driver/farm/search/climb.h"
#include "driver/farm/search/leaders.h"
#include "driver/job/space/lattice.h"
#include <assert.h>
#include <string.h>

// Designs.
enum {
  FIRST_ROUND = 16,
  LEAST_ROUND = 8,
  LEAST_PART = 32, // unless the round is smaller
  MOST_PART = 256,
  PARTS_PER_ROUND = 8
};
// Trials.
enum {
  LEAST_MEASURED = 4, // with fewer, a round is random
  TUNED_TRIALS = 160,
  MOST_FITTED = 256,
  LEAST_FITTED = 96
};
enum { FIRST_TUNING_STEPS = 12, TUNING_STEPS = 5 };
// Designs that are assessed: at the start of a part, and for each pick of a small part and of the largest.
enum { SCATTERED = 300, PICK_EFFORT = 60, LEAST_EFFORT = 6 };
// Before a pick gives up: random designs that are looked at, and designs whose kernels are built.
enum { DRAW_TRIES = 2000, DRAW_BUILDS = 20 };

bool search_open(Search *search, const Space *space, Error *error) {
  *search = (Search){.row_words = arena_scratch(space->job->arena)};
  if (!history_start(&search->history, space, error)) return false;
  search->rows = arena_alloc(
      space->job->arena, space->inputs.workloads.count * search->history.targets.schema.column_count, sizeof(Value));
  return true;
}

uint64_t search_round_size(const JobSearch *job, uint64_t done) {
  uint64_t size = !done ? FIRST_ROUND : done < 200 ? max64(done / 8, LEAST_ROUND) : done < 1000 ? done / 4 : done / 2;
  return max64(size, job->batch);
}

void search_learn(Search *search, uint64_t number, EncodedRow row) {
  const Space *space = search->history.space;
  const Schema *schema = &search->history.targets.schema;
  size_t workloads = space->inputs.workloads.count;
  Value *values = search->rows + number % workloads * schema->column_count;
  size_t size = cursor_left(row.values);
  const uint8_t *kept = memcpy(arena_alloc(&search->row_words, size, 1), row.values.at, size);
  row_decode(schema, &(ByteCursor){kept, kept + size}, values);
  search->rows_are_ok = row.status == STATUS_OK && (search->rows_are_ok || number % workloads == 0);
  if ((number + 1) % workloads) return;
  history_add(&search->history, lattice_design(space->lattice, number / workloads),
              search->rows_are_ok ? search->rows : NULL);
  arena_free(&search->row_words);
  search->row_words = arena_scratch(space->job->arena);
}

static void choose(Search *search, const uint64_t *design) {
  History *history = &search->history;
  Lattice *lattice = history->space->lattice;
  *map_slot(history->arena, &history->tried, history_key(history, design)) = 1;
  memcpy(lattice_design(lattice, search->chosen), design, lattice->dimensions.count * sizeof *design);
  lattice->rounds[search->chosen++] = search->round;
}

static bool is_known_to_keep_constraints(const Targets *targets, const uint64_t *design) {
  double forecasts[TARGET_LIMIT];
  if (!targets_forecast(targets, design, forecasts)) return false;
  for (size_t i = targets->goal_count; i < targets->list.count; i++)
    if (!targets->list.items[i].is_simulated && !(forecasts[i] <= 0)) return false;
  return true;
}

// If no design that seems able to run turns up, any other will do: the budget must be met.
static void choose_at_random(Search *search) {
  History *history = &search->history;
  uint64_t design[history->kinds.count];
  for (int tries = 0, builds = 0;
       tries < DRAW_TRIES && builds < DRAW_BUILDS && lattice_draw(history->space, search->next_draw++, design);
       tries++) {
    if (map_get(&history->tried, history_key(history, design)) ||
        !is_known_to_keep_constraints(&history->targets, design) ||
        !footprints_fit(&history->footprints, design, false))
      continue;
    builds++;
    if (!footprints_fit(&history->footprints, design, true)) continue;
    choose(search, design);
    return;
  }
  for (bool keep = false; !keep || map_get(&history->tried, history_key(history, design));) {
    Error unused;
    bool is_drawn = lattice_draw(history->space, search->next_resort++, design);
    assert(is_drawn);
    lattice_keeps(history->space, design, &keep, &unused);
  }
  choose(search, design);
}

static void tune(Search *search, Arena *arena) {
  const History *history = &search->history;
  TrialNumbers trials = leaders_spread_trials(arena, history, TUNED_TRIALS);
  for (size_t model = 0; model <= history->targets.list.count; model++) {
    Tuning *tuning = &search->tunings[model];
    if (!outlook_learns(history, model)) continue;
    bool is_first = !tuning->curves;
    if (is_first) *tuning = tuning_start(history->arena, history->kinds);
    Examples examples = outlook_examples(arena, history, model, trials);
    if (examples.count >= LEAST_MEASURED)
      tuning_improve(arena, tuning, examples, is_first ? FIRST_TUNING_STEPS : TUNING_STEPS, 0.4);
  }
}

// A pick that turns out not to fit costs none of the budget, and teaches the model of failure.
static const Prospect *pick_one_that_fits(Search *search, Climb *climb, size_t effort) {
  History *history = &search->history;
  size_t size = history->kinds.count * sizeof(uint64_t);
  for (int builds = 0; builds < DRAW_BUILDS; builds++) {
    const Prospect *pick = climb_pick(climb, builds ? 0 : effort);
    if (!pick || footprints_fit(&history->footprints, pick->design, true)) return pick;
    if (!builds) history_add(history, memcpy(arena_alloc(history->arena, size, 1), pick->design, size), NULL);
  }
  return NULL;
}

// The part has `size` designs, of which the budget may leave room for fewer.
static void choose_part(Search *search, Leaders *leaders, size_t size, uint64_t end) {
  History *history = &search->history;
  Arena arena = arena_scratch(history->arena);
  Dice dice = {mix64(mix64(history->space->job->search.seed) + search->chosen)};
  size_t growth = max64(size / LEAST_PART, 1);
  size_t fitted = max64(MOST_FITTED / growth, LEAST_FITTED);
  size_t effort = max64(PICK_EFFORT / (growth * growth), LEAST_EFFORT);
  Outlook outlook;
  Climb climb = {.outlook = &outlook, .dice = &dice};
  TrialNumbers trials =
      leaders_neighbourhood(&arena, leaders, dice_below(&dice, leaders->trials.count), fitted, &climb.parents);
  outlook_start(&outlook, &arena, history, search->tunings, trials, &leaders->frontier);
  climb_scatter(&climb, SCATTERED + size);
  for (end = min64(end, search->chosen + size); search->chosen < end;) {
    const Prospect *pick = pick_one_that_fits(search, &climb, effort);
    if (!pick) {
      choose_at_random(search);
      continue;
    }
    if (map_get(&history->tried, history_key(history, pick->design))) continue; // it was drawn meanwhile
    choose(search, pick->design);
    outlook_believe(&outlook, pick);
  }
  arena_free(&arena);
}

bool search_choose(Search *search, bool (*must_stop)(void)) {
  History *history = &search->history;
  uint64_t size = search_round_size(&history->space->job->search, search->chosen);
  uint64_t end = min64(search->chosen + size, history->space->lattice->count);
  search->round++;
  while (history->measured < LEAST_MEASURED && search->chosen < end) choose_at_random(search);
  if (search->chosen == end) return true;
  Arena arena = arena_scratch(history->arena);
  tune(search, &arena);
  Leaders leaders = leaders_find(&arena, history);
  size_t part = min64(size, max64(min64(size / PARTS_PER_ROUND, MOST_PART), LEAST_PART));
  while (search->chosen < end && !(must_stop && must_stop())) choose_part(search, &leaders, part, end);
  arena_free(&arena);
  return search->chosen == end;
}
