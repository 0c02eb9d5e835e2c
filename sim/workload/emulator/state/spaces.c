#include "sim/workload/emulator/state/spaces.h"

#include "sim/base/bits.h"
#include "sim/workload/emulator/state/banks.h"
#include "sim/workload/emulator/state/fault.h"
#include <inttypes.h>
#include <string.h>

// The index of the last buffer that starts at or before the address; or 0.
static uint32_t find_buffer(const Device *device, uint64_t address) {
  size_t first = 0;
  for (size_t left = device->buffer_count; left > 1; left -= left / 2)
    first += device->buffers[first + left / 2].address <= address ? left / 2 : 0;
  return (uint32_t)first;
}

static bool is_constant(uint64_t address) { return address - CONSTANT_WINDOW < CONSTANT_BANK_COUNT * BANK_BYTES; }

static Region bank_region(const Run *run, uint64_t address) {
  const ConstantBank *bank = &run->banks[banks_place((uint32_t)((address - CONSTANT_WINDOW) / BANK_BYTES))];
  return (Region){address / BANK_BYTES * BANK_BYTES, bank->size, (uint8_t *)bank->bytes, 0};
}

static Region buffer_region(const Device *device, uint64_t address, uint32_t *hint) {
  if (!device->buffer_count) return (Region){0};
  if (*hint >= device->buffer_count || address - device->buffers[*hint].address >= device->buffers[*hint].size)
    *hint = find_buffer(device, address);
  const DeviceBuffer *buffer = &device->buffers[*hint];
  return (Region){buffer->address, buffer->size, buffer->bytes, 0};
}

Region spaces_region(const Warp *warp, Space space, uint64_t address, uint32_t *hint) {
  Space true_space = space == SPACE_GENERIC ? spaces_of(address) : space;
  if (true_space == SPACE_GLOBAL) return buffer_region(warp->run->device, address, hint);
  Region region = true_space == SPACE_SHARED ? spaces_shared_region(warp) : spaces_stack_region(warp);
  if (space == SPACE_GENERIC) region.start += true_space == SPACE_SHARED ? SHARED_WINDOW : LOCAL_WINDOW;
  return region;
}

static uint8_t *find_in(Region region, uint32_t lane, uint64_t address, uint32_t width) {
  uint64_t offset = address - region.start;
  if (offset >= region.size || width > region.size - offset) return NULL;
  return region.bytes + (size_t)lane * region.lane_stride + offset;
}

const uint8_t *spaces_peek(const Warp *warp, uint32_t lane, uint64_t address) {
  uint32_t hint = 0;
  Region region =
      is_constant(address) ? bank_region(warp->run, address) : spaces_region(warp, SPACE_GENERIC, address, &hint);
  return find_in(region, lane, address, 1);
}

void spaces_grow_stacks(Warp *warp, uint32_t bytes) {
  uint32_t old = warp->stack_bytes, size = min32((uint32_t)round_up(max32(bytes, 2 * old), 16), STACK_LIMIT);
  warp->stacks = arena_resize(warp->run->arena, warp->stacks, WARP_LANES, size);
  warp->stack_bytes = size;
  for (size_t lane = WARP_LANES; lane--;) {
    memmove(warp->stacks + (lane + 1) * size - old, warp->stacks + lane * old, old);
    memset(warp->stacks + lane * size, 0, size - old);
  }
}

typedef struct {
  Warp *warp;
  uint32_t lane;
  uint64_t address;
  uint32_t width;
  bool writes;
} Stray;

static const char *verb(const Stray *stray) { return stray->writes ? "write" : "read"; }

static uint8_t *stand_in(const Stray *stray) {
  return stray->writes ? stray->warp->run->trash : stray->warp->run->zeros;
}

// An address just below 0 has wrapped round.
static uint8_t *miss_region(const Stray *stray, Region region, const char *what) {
  uint64_t past_near = (stray->address + NEAR_BUFFER_BYTES - region.start) % (1 << SHARED_ADDRESS_BITS);
  if (past_near > region.size + 2 * NEAR_BUFFER_BYTES)
    fault(stray->warp, stray->lane, "a %s of %u bytes at 0x%" PRIx64 " is far outside the %" PRIu64 " bytes of %s",
          verb(stray), stray->width, stray->address, region.size, what);
  fault_warn(stray->warp, stray->lane, "a %s of %u bytes at 0x%" PRIx64 " is outside the %" PRIu64 " bytes of %s",
             verb(stray), stray->width, stray->address, region.size, what);
  return stand_in(stray);
}

static uint8_t *miss_stack(const Stray *stray) {
  uint64_t depth = STACK_TOP - stray->address % (1 << SHARED_ADDRESS_BITS);
  if (stray->address % (1 << SHARED_ADDRESS_BITS) >= STACK_TOP) {
    fault_warn(stray->warp, stray->lane, "a %s of %u bytes is above the thread's stack", verb(stray), stray->width);
    return stand_in(stray);
  }
  if (depth > STACK_LIMIT)
    fault(stray->warp, stray->lane, "a %s of local memory is beyond the greatest stack, of %d KiB", verb(stray),
          STACK_LIMIT >> 10);
  if (depth > stray->warp->stack_bytes) spaces_grow_stacks(stray->warp, (uint32_t)depth);
  return find_in(spaces_stack_region(stray->warp), stray->lane, STACK_TOP - depth, stray->width);
}

static uint64_t distance_to(const DeviceBuffer *buffer, uint64_t address) {
  if (address < buffer->address) return buffer->address - address;
  return address - buffer->address < buffer->size ? 0 : address - buffer->address - buffer->size;
}

static uint8_t *miss_buffers(const Stray *stray) {
  const Device *device = stray->warp->run->device;
  uint32_t index = find_buffer(device, stray->address);
  const DeviceBuffer *before = device->buffer_count ? &device->buffers[index] : NULL, *nearest = before;
  if (index + 1 < device->buffer_count && distance_to(before + 1, stray->address) < distance_to(before, stray->address))
    nearest++;
  if (!nearest || distance_to(nearest, stray->address) > NEAR_BUFFER_BYTES)
    fault(stray->warp, stray->lane, "a %s of %u bytes at 0x%" PRIx64 " is far outside any buffer", verb(stray),
          stray->width, stray->address);
  fault_warn(stray->warp, stray->lane, "a %s of %u bytes is at offset %" PRId64 " of a buffer of %" PRIu64 " bytes",
             verb(stray), stray->width, (int64_t)(stray->address - nearest->address), nearest->size);
  Region padded = {before->address, before->size + before->padding, before->bytes, 0};
  uint8_t *bytes = find_in(padded, 0, stray->address, stray->width);
  return bytes ? bytes : stand_in(stray);
}

static uint8_t *find_constant(const Stray *stray) {
  Region region = bank_region(stray->warp->run, stray->address);
  if (stray->writes) fault(stray->warp, stray->lane, "a thread writes to constant memory");
  uint8_t *bytes = find_in(region, 0, stray->address, stray->width);
  return bytes ? bytes : miss_region(stray, region, "a constant bank");
}

uint8_t *spaces_find(Warp *warp, uint32_t lane, Space space, uint64_t address, uint32_t width, bool writes) {
  Stray stray = {warp, lane, address, width, writes};
  uint32_t hint = 0;
  if (address % width)
    fault(warp, lane, "a %s of %u bytes at 0x%" PRIx64 " is not aligned", verb(&stray), width, address);
  if (is_constant(address)) return find_constant(&stray);
  Region region = spaces_region(warp, space, address, &hint);
  uint8_t *bytes = find_in(region, lane, address, width);
  if (bytes) return bytes;
  switch (space == SPACE_GENERIC ? spaces_of(address) : space) {
  case SPACE_SHARED: return miss_region(&stray, region, "shared memory");
  case SPACE_LOCAL: return miss_stack(&stray);
  default: return miss_buffers(&stray);
  }
}
