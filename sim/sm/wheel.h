// Where warps sleep. Within a window, a wheel holds the set of warps that wake in each cycle; it is empty when the
// window ends, so all SMs use the same one. Warps that wake later are in sets of their SM.
#pragma once
#include "sim/sm/sm.h"

#define HOT static inline __attribute__((always_inline))

// A constant in each copy that the compiler makes of the issue loop, so that the usual case pays for no other.
typedef struct {
  uint32_t words; // of a WarpSet that are in use
  bool plain;     // single issue in every cycle, by a policy without state, and no observer
  bool four_schedulers;
} Mode;

static const Mode general_mode = {.words = SET_WORDS};

HOT uint32_t scheduler_count(const Chip *chip, Mode mode) {
  return mode.four_schedulers ? 4 : (uint32_t)chip->machine->schedulers;
}
HOT Cycle tick_mask(const Chip *chip, Mode mode) { return mode.plain ? 0 : chip->tick_mask; }
HOT Cycle tick_from(const Chip *chip, Mode mode, Cycle cycle) { return mode.plain ? cycle : next_tick(chip, cycle); }
HOT uint32_t word_of(uint32_t slot, Mode mode) { return mode.words == 1 ? 0 : slot / 64; }
HOT uint64_t bit_of(uint32_t slot) { return 1ULL << slot % 64; }

HOT bool is_empty(const WarpSet *set, Mode mode) {
  uint64_t any = 0;
  for (uint32_t i = 0; i < mode.words; i++) any |= set->words[i];
  return !any;
}

HOT void wheel_add(Chip *chip, Cycle cycle, uint32_t word, uint64_t bits, Mode mode) {
  uint64_t place = cycle - chip->window_start;
  chip->wheel[place * mode.words + word] |= bits;
  chip->wheel_used[place / 64] |= bit_of((uint32_t)place);
}

HOT void wheel_sleep(Sm *sm, Chip *chip, uint32_t slot, Stamp wake, Mode mode) {
  Cycle cycle = tick_from(chip, mode, stamp_cycle(wake));
  if (cycle < chip->window_end)
    wheel_add(chip, cycle, word_of(slot, mode), bit_of(slot), mode);
  else
    (wake < STAMP_PENDING ? &sm->asleep : &sm->awaiting)->words[word_of(slot, mode)] |= bit_of(slot);
}

// Takes `warps` out of `ready` until their port may be free.
HOT void wheel_park(Sm *sm, Chip *chip, WarpSet *ready, const WarpSet *warps, Cycle cycle, Mode mode) {
  for (uint32_t i = 0; i < mode.words; i++) {
    uint64_t bits = warps->words[i];
    ready->words[i] &= ~bits;
    if (cycle < chip->window_end)
      wheel_add(chip, cycle, i, bits, mode);
    else
      sm->retrying.words[i] |= bits;
  }
}

// The next cycle for which the wheel holds a warp, or NEVER. It holds none before `cycle`.
HOT Cycle wheel_next(const Chip *chip, Cycle cycle) {
  for (uint64_t word = (cycle - chip->window_start) / 64; word < WINDOW_LIMIT / 64; word++)
    if (chip->wheel_used[word]) return chip->window_start + 64 * word + lowest_bit(chip->wheel_used[word]);
  return NEVER;
}

HOT void wheel_take(Chip *chip, Cycle cycle, WarpSet *ready, Mode mode) {
  uint64_t place = cycle - chip->window_start;
  chip->wheel_used[place / 64] &= ~bit_of((uint32_t)place);
  for (uint32_t i = 0; i < mode.words; i++) {
    ready->words[i] |= chip->wheel[place * mode.words + i];
    chip->wheel[place * mode.words + i] = 0;
  }
}

// Puts the SM's warps that wake in this window on the wheel.
HOT void wheel_load(Sm *sm, Chip *chip, Mode mode) {
  WarpSet asleep = sm->asleep, retrying = sm->retrying, none = {0};
  sm->asleep = sm->retrying = none;
  if (!is_empty(&retrying, mode))
    wheel_park(sm, chip, &none, &retrying, tick_from(chip, mode, chip->window_start), mode);
  for (uint32_t i = 0; i < mode.words; i++)
    for (uint64_t left = asleep.words[i]; left; left &= left - 1) {
      uint32_t slot = 64 * i + lowest_bit(left);
      wheel_sleep(sm, chip, slot, sm->warps[slot].wake, mode);
      if (stamp_cycle(sm->warps[slot].wake) < chip->window_end) __builtin_prefetch(sm->warps[slot].access);
    }
}

// When the SM must run again, unless an answer or a block comes sooner.
HOT Cycle wheel_earliest_wake(const Sm *sm, const Chip *chip, Mode mode) {
  if (!is_empty(&sm->retrying, mode)) return chip->window_end;
  Cycle earliest = NEVER;
  for (uint32_t i = 0; i < mode.words; i++)
    for (uint64_t left = sm->asleep.words[i]; left; left &= left - 1)
      earliest = min64(earliest, tick_from(chip, mode, stamp_cycle(sm->warps[64 * i + lowest_bit(left)].wake)));
  return earliest;
}
