// Stepwise regression: unknowns enter, leave and are exchanged for as long as the cost falls. Several that only help
// together would never enter one by one, so the search also walks some steps uphill, and prunes from there.
#include "analysis/model/selection.h"

#include "analysis/model/portable.h"
#include "analysis/model/triangle.h"
#include <math.h>

static const double LEAST_GAIN = 0.05;
static const double VAGUE_DEVIATION = 0.2;       // of a position that counts as unknown
static const double CONFOUNDED_DEVIATION = 0.08; // that a rival must cause, at least
static const double CONFOUNDED_FACTOR = 3;       // by which it must raise the deviation
enum { TRIED_ENTRANTS = 6, TRIED_SUBSTITUTES = 3, UPHILL_STEPS = 5 };

// The best estimate with one more unknown, which is not `barred`. Its cost is infinite if there is none.
static Estimate add_one(const Response *response, const Estimate *from, size_t barred, size_t tries) {
  Entrant entrants[UNKNOWN_LIMIT];
  size_t count = response_entrants(response, from, entrants);
  Estimate best = {.cost = INFINITY};
  for (size_t i = 0; i < count && tries; i++) {
    if (entrants[i].unknown == barred) continue;
    Estimate trial = *from;
    trial.positions[entrants[i].unknown] = entrants[i].position;
    response_refine(response, &trial);
    if (!response_is_moved(response, &trial, entrants[i].unknown)) continue;
    if (trial.cost < best.cost) best = trial;
    tries--;
  }
  return best;
}

static Estimate without(const Response *response, const Estimate *from, size_t unknown) {
  Estimate trial = *from;
  trial.positions[unknown] = response->unknowns[unknown].home;
  response_refine(response, &trial);
  return trial;
}

static bool keep_better(Estimate *best, Estimate trial) {
  bool is_better = trial.cost < best->cost - LEAST_GAIN;
  if (is_better) *best = trial;
  return is_better;
}

static void prune(const Response *response, Estimate *estimate) {
  for (Estimate best = *estimate;; *estimate = best) {
    for (size_t i = 0; i < response->unknown_count; i++)
      if (response_is_moved(response, estimate, i)) keep_better(&best, without(response, estimate, i));
    if (best.cost == estimate->cost) return;
  }
}

static bool grow(const Response *response, Estimate *best) {
  Estimate walker = *best;
  bool has_gained = false;
  for (size_t uphill = 0, steps = 0; uphill < UPHILL_STEPS && steps < response->unknown_count; uphill++, steps++) {
    Estimate next = add_one(response, &walker, UNKNOWN_LIMIT, TRIED_ENTRANTS);
    if (isinf(next.cost)) break;
    walker = next;
    if (!keep_better(best, walker)) continue;
    has_gained = true;
    uphill = 0;
  }
  prune(response, &walker);
  return keep_better(best, walker) || has_gained;
}

static bool exchange(const Response *response, Estimate *best) {
  bool has_gained = false;
  for (size_t i = 0; i < response->unknown_count; i++) {
    if (!response_is_moved(response, best, i)) continue;
    Estimate fewer = without(response, best, i);
    has_gained |= keep_better(best, fewer);
    has_gained |= keep_better(best, add_one(response, &fewer, i, TRIED_SUBSTITUTES));
  }
  return has_gained;
}

static Estimate search_from(const Response *response, const double *start) {
  Estimate estimate = {0};
  for (size_t i = 0; i < response->unknown_count; i++)
    estimate.positions[i] = start ? start[i] : response->unknowns[i].home;
  response_assess(response, NULL, &estimate);
  response_refine(response, &estimate);
  for (bool has_gained = true; has_gained;) {
    has_gained = grow(response, &estimate);
    has_gained |= exchange(response, &estimate);
  }
  return estimate;
}

Estimate selection_choose(const Response *response, const double *start) {
  Estimate best = search_from(response, start);
  if (start) keep_better(&best, search_from(response, NULL));
  return best;
}

typedef struct {
  const Response *response;
  const Estimate *estimate;
  double *information; // a triangle of all unknowns
  double *factor;      // room for another
} Judge;

static double information_of(const Judge *judge, size_t a, size_t b) {
  return judge->information[a > b ? triangle_start(a) + b : triangle_start(b) + a];
}

// The deviation of an unknown while those that have moved are free too. `toggled` is free if it has not moved, and
// fixed if it has.
static double deviation_of(const Judge *judge, size_t unknown, size_t toggled) {
  const Response *response = judge->response;
  size_t members[UNKNOWN_LIMIT], count = 0;
  for (size_t i = 0; i < response->unknown_count; i++)
    if (i != unknown && response_is_moved(response, judge->estimate, i) != (i == toggled)) members[count++] = i;
  members[count++] = unknown;
  for (size_t i = 0; i < count; i++) {
    double *row = judge->factor + triangle_start(i);
    for (size_t j = 0; j <= i; j++) row[j] = information_of(judge, members[i], members[j]);
    response_add_spread(&response->unknowns[members[i]], &row[i]);
  }
  triangle_factor(judge->factor, count);
  return 1 / judge->factor[triangle_start(count) - 1];
}

// The deviation of an unknown while all others are free. One at home is expected to stray the less, the higher the odds
// against its moving.
static double joint_deviation_of(const Judge *judge, size_t unknown) {
  const Response *response = judge->response;
  size_t count = response->unknown_count;
  for (size_t i = 0; i < count; i++) {
    size_t member = (unknown + 1 + i) % count; // so that `unknown` comes last
    Unknown prior = response->unknowns[member];
    double *row = judge->factor + triangle_start(i);
    for (size_t j = 0; j <= i; j++) row[j] = information_of(judge, member, (unknown + 1 + j) % count);
    if (member != unknown && !response_is_moved(response, judge->estimate, member))
      prior.spread /= sqrt(1 + portable_exp(prior.entry_cost));
    response_add_spread(&prior, &row[i]);
  }
  triangle_factor(judge->factor, count);
  return 1 / judge->factor[triangle_start(count) - 1];
}

// The rival is the unknown that raises the deviation most by being free.
static bool find_rival(const Judge *judge, size_t unknown, Certainty *certainty) {
  double largest = CONFOUNDED_FACTOR;
  for (size_t i = 0; i < judge->response->unknown_count; i++) {
    if (i == unknown || information_of(judge, i, unknown) == 0) continue;
    double other = deviation_of(judge, unknown, i);
    double when_free = fmax(other, certainty->deviation), when_fixed = fmin(other, certainty->deviation);
    if (when_free < CONFOUNDED_DEVIATION || when_free / when_fixed <= largest) continue;
    largest = when_free / when_fixed;
    certainty->rival = i;
  }
  return largest > CONFOUNDED_FACTOR;
}

static bool has_effect(const Response *response, size_t unknown) {
  const double *effects = response_effects(response, unknown, 0);
  for (size_t i = 0; i < response->unknowns[unknown].knot_count * response->error_count; i++)
    if (effects[i] != 0) return true;
  return false;
}

static CertaintyKind classify(const Judge *judge, size_t unknown, double flattest, Certainty *certainty) {
  if (!has_effect(judge->response, unknown)) return CERTAINTY_NO_EFFECT;
  if (find_rival(judge, unknown, certainty)) return CERTAINTY_CONFOUNDED;
  if (certainty->deviation > VAGUE_DEVIATION) return CERTAINTY_WEAK;
  if (flattest * VAGUE_DEVIATION * VAGUE_DEVIATION < 1) return CERTAINTY_ONE_SIDED;
  bool is_entangled = certainty->joint_deviation > fmax(CONFOUNDED_DEVIATION, CONFOUNDED_FACTOR * certainty->deviation);
  return is_entangled || certainty->joint_deviation > VAGUE_DEVIATION ? CERTAINTY_ENTANGLED : CERTAINTY_DETERMINED;
}

void selection_judge(Arena *arena, const Response *response, const Estimate *estimate, Certainty *certainties) {
  size_t size = triangle_start(response->unknown_count);
  Judge judge = {response, estimate, arena_alloc(arena, size, sizeof(double)),
                 arena_alloc(arena, size, sizeof(double))};
  double flattest[UNKNOWN_LIMIT];
  response_information(response, estimate, judge.information, flattest);
  for (size_t i = 0; i < response->unknown_count; i++) {
    certainties[i] = (Certainty){.deviation = deviation_of(&judge, i, UNKNOWN_LIMIT)};
    certainties[i].joint_deviation = joint_deviation_of(&judge, i);
    certainties[i].kind = classify(&judge, i, flattest[i], &certainties[i]);
  }
}
