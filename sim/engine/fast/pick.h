// Finds a scheduler's choice: the first time at which it can issue, and the first of the warps that can then, in the
// policy's order. If the policy keeps places, a warp's time and place make one number, and the least of those is the
// choice. Any other policy is asked about one ready warp after another, when that time has come.
#pragma once
#include "sim/engine/fast/ready_table.h"

// For a scheduler with one group of cells. Notes the slot in the table, and returns the least number, in 16 bits.
HOT __m128i choose_in_group(ReadyTable *table, const Scheduler *scheduler, size_t number) {
  __m128i times = table_group_times(table, number, number * GROUP_CELLS);
  __m128i places = load_group(scheduler->order.places);
  __m128i least = least_short(_mm_min_epu16(_mm_unpacklo_epi8(places, times), _mm_unpackhi_epi8(places, times)));
  table->choice_slots[number] = (uint8_t)lowest_bit(group_equal(places, _mm_broadcastb_epi8(least)));
  return least;
}

HOT __m256i vector_choices(const ReadyTable *table, TableShape shape, const uint8_t *places, size_t number,
                           size_t slot) {
  __m256i times = table_vector_times(table, number, table_first_cell(shape, number) + slot);
  return _mm256_min_epu16(_mm256_unpacklo_epi8(load_cells(places + slot), times),
                          _mm256_unpackhi_epi8(load_cells(places + slot), times));
}

// As choose_in_group, for a scheduler with several groups.
HOT __m128i choose_in_vectors(ReadyTable *table, TableShape shape, const Scheduler *scheduler, size_t number) {
  const uint8_t *places = scheduler->order.places;
  size_t slots = table_first_cell(shape, 1);
  __m256i halves = vector_choices(table, shape, places, number, 0);
  for (size_t slot = VECTOR_CELLS; slot < slots; slot += VECTOR_CELLS)
    halves = _mm256_min_epu16(halves, vector_choices(table, shape, places, number, slot));
  __m128i least = least_short(_mm_min_epu16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
  __m256i place = _mm256_broadcastb_epi8(least);
  for (size_t first = 0;; first += 2 * VECTOR_CELLS) {
    uint64_t found = cells_equal(load_cells(places + first), place);
    if (slots > VECTOR_CELLS)
      found |= (uint64_t)cells_equal(load_cells(places + first + VECTOR_CELLS), place) << VECTOR_CELLS;
    if (slots > 2 * VECTOR_CELLS && !found) continue;
    table->choice_slots[number] = (uint8_t)(first + lowest_bit(found));
    return least;
  }
}

// Notes the choice's slot in the table, and returns its time in each byte.
HOT __m128i pick_choose(ReadyTable *table, TableShape shape, const Scheduler *scheduler, size_t number) {
  __m128i least = shape.group_shift ? choose_in_vectors(table, shape, scheduler, number)
                                    : choose_in_group(table, scheduler, number);
  return _mm_broadcastb_epi8(_mm_srli_epi16(least, 8));
}

// The slot that issues, or NO_SLOT. Where ports lack a column, a warp may only look ready, so the rule decides.
APART uint32_t pick_one_by_one(const Sm *sm, const ReadyTable *table, TableShape shape, size_t number, Cycle now) {
  const Scheduler *scheduler = &sm->schedulers[number];
  __m128i time = _mm_set1_epi8((char)(now - table->origin));
  Candidate first = NO_CANDIDATE;
  for (uint32_t group = 0; group < scheduler->slot_count; group += GROUP_CELLS) {
    __m128i times = table_group_times(table, number, table_first_cell(shape, number) + group);
    for (uint32_t left = group_equal(times, time); left; left &= left - 1) {
      uint32_t slot = group + lowest_bit(left);
      if (shape.lacks_columns && scheduler_issue_cycle(scheduler, sm_issue_config(sm), scheduler->warps[slot]) > now)
        continue;
      first = min32(first, candidate_of(sm->setup->policy.priority(scheduler, sm_machine(sm), slot), slot));
    }
  }
  return candidate_slot(first);
}
