// From an address operand to the host's bytes for each lane. As a rule all lanes lie in one region, which one loop
// over them shows. If not, state/spaces.c looks at each.
#pragma once
#include "sim/workload/emulator/execute/rows.h"
#include "sim/workload/emulator/record/log.h"
#include "sim/workload/emulator/state/fault.h"
#include "sim/workload/emulator/state/spaces.h"

// Lanes outside the mask point where the first lane does, so a load need not leave them out.
typedef struct {
  uint64_t first;  // the address of the first lane
  PairRow offsets; // from that
  uint8_t *bytes[WARP_LANES];
} Access;

// An access without a type has 32 bits.
static inline uint32_t access_width(const Op *op) {
  return op->types[0].kind ? (uint32_t)op->types[0].bits * op->types[0].count / 8 : 4;
}

INLINED void read_addresses(const Warp *warp, const Address *address, Space space, PairRow addresses) {
  const uint32_t *base = warp_row(warp, address->base), *uniform = warp_row(warp, address->uniform);
  if (space == SPACE_SHARED || space == SPACE_LOCAL) {
    uint32_t rest = uniform[0] + (uint32_t)address->offset, shift = lowest_bit(address->scale);
    EACH_LANE(l) addresses[l] = ((base[l] << shift) + rest) % (1 << SHARED_ADDRESS_BITS);
    return;
  }
  uint64_t rest = pair_at(uniform, 0) + (uint64_t)(int64_t)address->offset;
  uint64_t kept = address->is_narrow ? UINT32_MAX : UINT64_MAX;
  EACH_LANE(l) addresses[l] = (pair_at(base, l) & kept) * address->scale + rest;
}

INLINED void set_addresses(Access *access, const PairRow addresses, uint32_t mask) {
  uint64_t first = access->first = addresses[lowest_bit(mask)];
  EACH_LANE(l) access->offsets[l] = addresses[l] - first;
  if (mask != ALL_LANES) EACH_LANE(l) access->offsets[l] &= -(uint64_t)has_lane(mask, l);
}

static void find_bytes_by_lane(Warp *warp, Space space, uint32_t width, bool writes, uint32_t mask, Access *access) {
  uint32_t stack_bytes;
  do {
    stack_bytes = warp->stack_bytes;
    EACH_LANE_OF(l, mask)
    access->bytes[l] = spaces_find(warp, l, space, access->first + access->offsets[l], width, writes);
  } while (stack_bytes != warp->stack_bytes);
  EACH_LANE_OF(l, ~mask) access->bytes[l] = access->bytes[lowest_bit(mask)];
}

// An offset is inside the region if neither it nor its distance to the last one that fits is negative.
INLINED void find_bytes(Warp *warp, Op *op, Space space, uint32_t width, bool writes, uint32_t mask, Access *access) {
  Region region = space == SPACE_SHARED  ? spaces_shared_region(warp)
                  : space == SPACE_LOCAL ? spaces_stack_region(warp)
                                         : spaces_region(warp, space, access->first, &op->buffer);
  uint64_t first = access->first - region.start, last = region.size - width, outside = last, low_bits = access->first;
  EACH_LANE(l) {
    outside |= (first + access->offsets[l]) | (last - first - access->offsets[l]);
    low_bits |= access->offsets[l];
  }
  if (outside >> 63 || low_bits & (width - 1))
    find_bytes_by_lane(warp, space, width, writes, mask, access);
  else if (region.lane_stride)
    EACH_LANE(l) access->bytes[l] = region.bytes + (first + access->offsets[l] + l * region.lane_stride);
  else
    EACH_LANE(l) access->bytes[l] = region.bytes + (first + access->offsets[l]);
}

// Does all that for address operand i.
INLINED void locate(Warp *warp, Op *op, uint32_t i, Space space, uint32_t width, bool writes, uint32_t mask,
                    Access *access) {
  PairRow addresses;
  read_addresses(warp, &op->addresses[i], space, addresses);
  set_addresses(access, addresses, mask);
  find_bytes(warp, op, space, width, writes, mask, access);
}

static inline void record_access(Warp *warp, const Access *access, uint32_t mask) {
  log_access(warp, mask, access->first, access->offsets);
}

static inline uint32_t word_at(const uint8_t *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}
