// Barriers in shared memory, and bulk copies, which pay their bytes to one. Compiled code makes and reads such a
// barrier's 64 bits itself, so they are the hardware's. Counts are kept negated, and bit 63 is the phase.
//
//     sm_80   bits 0 to 29: the arrivals of each phase     32 to 62: those still awaited
//     sm_90   bits 1 to 20: the arrivals of each phase     43 to 62: those still awaited     21 to 41: bytes (a guess)
#pragma once
#include "sim/workload/emulator/execute/access.h"
#include "sim/workload/emulator/state/groups.h"

enum { MBARRIER_COUNT_MASK = 0xfffff, MBARRIER_BYTE_MASK = 0x1fffff };

// The last arrival of a phase carries into bit 63.
static uint64_t arrived_on_sm80(uint64_t state) {
  state += 1ULL << 32;
  return state >> 32 & 0x7fffffff ? state : state | (state % (1 << 30) | 1 << 30) << 32;
}

static uint64_t arrived_on_sm90(uint64_t state, uint32_t arrivals, uint32_t bytes, bool drops) {
  uint64_t each_phase = ((state >> 1) + (drops ? arrivals : 0)) & MBARRIER_COUNT_MASK;
  uint64_t awaited = ((state >> 43) + arrivals) & MBARRIER_COUNT_MASK;
  uint64_t unpaid = ((state >> 21) + bytes) & MBARRIER_BYTE_MASK;
  bool ends_phase = !awaited && !unpaid;
  return (state >> 63 ^ ends_phase) << 63 | (ends_phase ? each_phase : awaited) << 43 | unpaid << 21 | each_phase << 1;
}

static inline uint64_t state_at(const uint8_t *bytes) { return (uint64_t)word_at(bytes + 4) << 32 | word_at(bytes); }

static void set_state(Warp *warp, uint8_t *bytes, uint64_t state) {
  memcpy(bytes, &state, sizeof state);
  warp_note_write(warp);
}

// Also records the instruction, with the values of its source.
static void locate_mbarriers(Warp *warp, Op *op, uint32_t mask, Access *access) {
  const uint32_t *values = source(warp, op, 0);
  TracedOperands operands = {.mask = mask, .has_addresses = true, .has_values = true};
  locate(warp, op, 0, SPACE_SHARED, 8, true, mask, access);
  EACH_LANE_OF(l, mask) {
    operands.addresses[l] = access->first + access->offsets[l];
    operands.last_values[l] = op->own_form == FORM_set_mbarrier ? pair_at(values, l) : values[l];
  }
  log_operands(warp, &operands);
}

// A uniform instruction: it happens once.
static void set_mbarrier(Warp *warp, Op *op, uint32_t mask) {
  Access access;
  locate_mbarriers(warp, op, mask, &access);
  uint8_t *bytes = access.bytes[lowest_bit(mask)];
  uint64_t old = state_at(bytes);
  set_state(warp, bytes, pair_at(source(warp, op, 0), lowest_bit(mask)));
  put_equal(warp, op, 0, (uint32_t)old, mask);
  put_equal(warp, op, 1, (uint32_t)(old >> 32), mask);
}

// Each lane gets the state before its own arrival. With .TMASK the low word names the lanes that this state does not
// count yet, which here are none.
static void arrive_at_mbarrier(Warp *warp, Op *op, uint32_t mask) {
  static const struct {
    uint32_t arrivals;
    uint32_t arrivals_per_value;
    int32_t bytes;
    int32_t bytes_per_value;
  } rules[] = {[ARRIVE_A1TR] = {1, 0, 0, 1},    [ARRIVE_A1T0] = {1, 0, 0, 0},  [ARRIVE_ART0] = {0, 1, 0, 0},
               [ARRIVE_A0TR] = {0, 0, 0, 1},    [ARRIVE_A0TX] = {0, 0, 0, -1}, [ARRIVE_A0T1] = {0, 0, 1, 0},
               [ARRIVE_PAY_ONE] = {0, 0, -1, 0}};
  const uint32_t *values = source(warp, op, 0);
  PairRow d = {0};
  Access access;
  locate_mbarriers(warp, op, mask, &access);
  EACH_LANE_OF(l, mask) {
    uint32_t arrivals = rules[op->variant].arrivals + rules[op->variant].arrivals_per_value * values[l];
    uint32_t bytes = (uint32_t)rules[op->variant].bytes + (uint32_t)rules[op->variant].bytes_per_value * values[l];
    uint64_t old = state_at(access.bytes[l]);
    set_state(warp, access.bytes[l], arrived_on_sm90(old, arrivals, bytes, has(op, HAS_OPTOUT)));
    d[l] = has(op, HAS_TMASK) ? old >> 32 << 32 : old;
  }
  put_pair(warp, op, 0, d, mask);
}

static void arrive_after_copies_sm80(Warp *warp, Op *op, uint32_t mask) {
  Access access;
  locate(warp, op, 0, SPACE_SHARED, 8, true, mask, &access);
  EACH_LANE_OF(l, mask) set_state(warp, access.bytes[l], arrived_on_sm80(state_at(access.bytes[l])));
}

// True if the phase whose parity is bit 31 of the source is over. A warp that is told no will ask again, so it yields.
static void check_mbarrier(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *parities = source(warp, op, 0);
  uint32_t is_over = 0;
  Access access;
  locate_mbarriers(warp, op, mask, &access);
  EACH_LANE_OF(l, mask) is_over |= lane_if(state_at(access.bytes[l]) >> 63 != parities[l] >> 31, l);
  put_predicate(warp, op, 0, is_over, mask);
  if (is_over != mask) groups_yield(warp);
}

// A uniform instruction. Its source counts units of 16 bytes, and the register after a shared target has the barrier.
static void copy_bulk(Warp *warp, Op *op, uint32_t mask) {
  enum { UNIT = 16 };
  bool loads = op->variant == MEMORY_GLOBAL;
  uint32_t lane = lowest_bit(mask), bytes = source(warp, op, 0)[lane] % (1 << 16) * UNIT;
  uint32_t mbarrier = warp_row(warp, op->addresses[0].uniform + 1U)[lane] % (1 << SHARED_ADDRESS_BITS);
  PairRow shared, global;
  read_addresses(warp, &op->addresses[!loads], SPACE_SHARED, shared);
  read_addresses(warp, &op->addresses[loads], SPACE_GLOBAL, global);
  for (uint32_t done = 0; done < bytes; done += UNIT) {
    uint8_t *in_shared = spaces_find(warp, lane, SPACE_SHARED, shared[lane] + done, UNIT, loads);
    uint8_t *in_global = spaces_find(warp, lane, SPACE_GLOBAL, global[lane] + done, UNIT, !loads);
    memcpy(loads ? in_shared : in_global, loads ? in_global : in_shared, UNIT);
  }
  log_bulk_copy(warp, (LoggedCopy){{global[lane], bytes}, loads ? mbarrier : 0});
  warp_note_write(warp);
  if (!loads) return;
  uint8_t *state = spaces_find(warp, lane, SPACE_SHARED, mbarrier, 8, true);
  set_state(warp, state, arrived_on_sm90(state_at(state), 0, -bytes, false));
}
