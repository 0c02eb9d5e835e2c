// Loads, stores and copies. Each happens at once, and the lanes of a store go in the order of their numbers.
#pragma once
#include "sim/workload/emulator/execute/access.h"
#include "sim/workload/emulator/state/banks.h"

static inline uint32_t narrow_value(const Op *op, const uint8_t *bytes) {
  uint32_t word = op->types[0].bits == 8 ? bytes[0] : (uint32_t)(bytes[1] << 8 | bytes[0]);
  return (uint32_t)low_field(word, op->types[0].bits, is_signed(op));
}

// Each lane's words are copied as one piece, and then dealt to the rows.
INLINED void put_loaded_words(Warp *warp, const Op *op, uint8_t *const bytes[WARP_LANES], uint32_t count,
                              uint32_t mask) {
  uint32_t words[4 * WARP_LANES];
  Row d[4];
#pragma GCC unroll 32
  EACH_LANE(l) memcpy(&words[count * l], bytes[l], 4 * count);
  EACH_LANE(l) for (uint32_t i = 0; i < count; i++) d[i][l] = words[count * l + i];
  for (uint32_t i = 0; i < count; i++) put_word(warp, op, i, d[i], mask);
}

static void put_loaded(Warp *warp, const Op *op, uint8_t *const bytes[WARP_LANES], uint32_t mask) {
  Row d;
  switch (access_width(op)) {
  case 4: put_loaded_words(warp, op, bytes, 1, mask); break;
  case 8: put_loaded_words(warp, op, bytes, 2, mask); break;
  case 16: put_loaded_words(warp, op, bytes, 4, mask); break;
  default: EACH_LANE(l) d[l] = narrow_value(op, bytes[l]); put(warp, op, d, mask);
  }
}

// Running one warp for long would show races that a GPU hides, so warps change at each load from global memory.
INLINED void load(Warp *warp, Op *op, Space space, uint32_t mask) {
  Access access;
  locate(warp, op, 0, space, access_width(op), false, mask, &access);
  put_loaded(warp, op, access.bytes, mask);
  record_access(warp, &access, mask);
  if (space == SPACE_SHARED || space == SPACE_LOCAL) return;
  if (has(op, HAS_STRONG)) warp_note_poll(warp, access.first);
  warp_end_turn(warp);
}

static void load_global(Warp *warp, Op *op, uint32_t mask) { load(warp, op, SPACE_GLOBAL, mask); }
static void load_generic(Warp *warp, Op *op, uint32_t mask) { load(warp, op, SPACE_GENERIC, mask); }
static void load_shared(Warp *warp, Op *op, uint32_t mask) { load(warp, op, SPACE_SHARED, mask); }
static void load_local(Warp *warp, Op *op, uint32_t mask) { load(warp, op, SPACE_LOCAL, mask); }

static uint8_t *find_constant(Warp *warp, const Op *op, uint32_t lane) {
  const Address *address = &op->addresses[0];
  uint32_t offset =
      warp_row(warp, address->base)[lane] + warp_row(warp, address->uniform)[0] + (uint32_t)address->offset;
  uint32_t width = access_width(op);
  if (!banks_define(warp->run, address->bank, offset)) fault(warp, lane, "the emulator has no value for this constant");
  const ConstantBank *bank = &warp->run->banks[address->bank];
  if ((uint64_t)offset + width <= bank->size) return (uint8_t *)bank->bytes + offset;
  fault_warn(warp, lane, "a read at offset %d is outside the %zu bytes of a constant bank", (int32_t)offset,
             bank->size);
  return warp->run->zeros;
}

static void load_constant(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *base = warp_row(warp, op->addresses[0].base);
  uint32_t first = lowest_bit(mask), width = access_width(op), differing = 0;
  uint8_t *bytes[WARP_LANES], *of_first = find_constant(warp, op, first);
  EACH_LANE(l) differing |= lane_if(base[l] != base[first], l);
  if (!(differing & mask) && width >= 4) {
    for (uint32_t word = 0; word < width / 4; word++) put_equal(warp, op, word, word_at(of_first + 4 * word), mask);
    return;
  }
  EACH_LANE(l) bytes[l] = has_lane(differing & mask, l) ? find_constant(warp, op, l) : of_first;
  put_loaded(warp, op, bytes, mask);
}

INLINED void store(Warp *warp, Op *op, Space space, uint32_t mask) {
  const uint32_t *values = source(warp, op, 0);
  uint32_t width = access_width(op);
  Access access;
  locate(warp, op, 0, space, width, true, mask, &access);
  if (width == 1) EACH_LANE_OF(l, mask) memcpy(access.bytes[l], &values[l], 1);
  if (width == 2) EACH_LANE_OF(l, mask) memcpy(access.bytes[l], &values[l], 2);
  for (uint32_t word = 0; word < width / 4; word++)
    EACH_LANE_OF(l, mask) memcpy(access.bytes[l] + 4 * word, &values[word * WARP_LANES + l], 4);
  record_access(warp, &access, mask);
  if (space != SPACE_LOCAL) warp_note_write(warp);
}

static void store_global(Warp *warp, Op *op, uint32_t mask) { store(warp, op, SPACE_GLOBAL, mask); }
static void store_generic(Warp *warp, Op *op, uint32_t mask) { store(warp, op, SPACE_GENERIC, mask); }
static void store_shared(Warp *warp, Op *op, uint32_t mask) { store(warp, op, SPACE_SHARED, mask); }
static void store_local(Warp *warp, Op *op, uint32_t mask) { store(warp, op, SPACE_LOCAL, mask); }

// The bytes that are zeroed need not exist.
static void copy_part(Warp *warp, uint32_t lane, uint8_t *to, uint64_t address, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) to[i] = *spaces_find(warp, lane, SPACE_GLOBAL, address + i, 1, false);
}

// Lanes whose predicate is false write zeros. With .ZFILL, the low bits of the address count the last bytes to be
// zeros.
static void copy_to_shared(Warp *warp, Op *op, uint32_t mask) {
  uint32_t width = access_width(op), reading = mask & predicate(warp, op, 0), partial = 0;
  PairRow addresses;
  Access to, from;
  locate(warp, op, 0, SPACE_SHARED, width, true, mask, &to);
  read_addresses(warp, &op->addresses[1], SPACE_GLOBAL, addresses);
  if (has(op, HAS_ZFILL)) EACH_LANE_OF(l, reading) partial |= lane_if(addresses[l] % width, l);
  EACH_LANE_OF(l, (mask & ~reading) | partial) memset(to.bytes[l], 0, width);
  EACH_LANE_OF(l, partial) {
    uint32_t zeros = (uint32_t)(addresses[l] % width);
    addresses[l] -= zeros;
    copy_part(warp, l, to.bytes[l], addresses[l], width - zeros);
  }
  warp_note_write(warp);
  if (reading & ~partial) {
    set_addresses(&from, addresses, reading & ~partial);
    find_bytes(warp, op, SPACE_GLOBAL, width, false, reading & ~partial, &from);
    EACH_LANE_OF(l, reading & ~partial) memcpy(to.bytes[l], from.bytes[l], width);
  }
  if (!reading) return;
  set_addresses(&from, addresses, reading);
  record_access(warp, &from, mask);
}

static void query_space(Warp *warp, Op *op, uint32_t mask) {
  Space asked = op->variant == MEMORY_SHARED ? SPACE_SHARED : op->variant == MEMORY_LOCAL ? SPACE_LOCAL : SPACE_GLOBAL;
  uint32_t is_there = 0;
  PairRow addresses;
  read_addresses(warp, &op->addresses[0], SPACE_GENERIC, addresses);
  if (op->result != ROW_SINK) fault(warp, lowest_bit(mask), "the emulator knows QSPC only with RZ as its register");
  EACH_LANE(l) is_there |= lane_if(spaces_of(addresses[l]) == asked, l);
  put_predicate(warp, op, 0, is_there, mask);
}
