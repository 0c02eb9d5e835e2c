// Buffers are placed as CUDA places them, which decides how they fall on the caches: small ones are packed at 512
// bytes, large ones start on a page of 2 MiB, and the first gap that fits is taken.
#include "driver/capture/runtime/memory.h"

#include "sim/base/arena.h"
#include "sim/base/bits.h"
#include <string.h>
#include <sys/mman.h>

// Far from where Linux and the sanitizers put anything.
#define FIRST_ADDRESS 0x200000000000ULL
#define ZONE_BYTES (1ULL << 39)
enum { SMALL_UNIT = 512, PAGE_BYTES = 2 << 20, LARGEST_SMALL_BYTES = 1 << 20 };
typedef enum { ZONE_SMALL, ZONE_LARGE, ZONE_INTERNAL, ZONE_COUNT } ZoneName;

typedef struct {
  uint64_t mapped_bytes;
  uint64_t full_bytes; // there is no gap below this
} Zone;

static Zone zones[ZONE_COUNT];
static VECTOR(DeviceBuffer) buffers;   // in the order of their addresses
static VECTOR(Allocation) allocations; // for each of those
static uint64_t used_bytes;

static uint64_t zone_start(ZoneName zone) { return FIRST_ADDRESS + zone * ZONE_BYTES; }
static uint64_t end_of(const DeviceBuffer *buffer) { return buffer->address + buffer->size + buffer->padding; }

bool memory_is_ours(uint64_t address) { return address >= FIRST_ADDRESS && address < zone_start(ZONE_COUNT); }
uint64_t memory_used_bytes(void) { return used_bytes; }

// The index of the first buffer that ends after the address.
static size_t first_after(uint64_t address) {
  size_t low = 0, high = buffers.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (end_of(&buffers.items[middle]) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool memory_find(uint64_t address, Allocation *found) {
  size_t index = first_after(address);
  if (index == buffers.count || address - buffers.items[index].address >= buffers.items[index].size) return false;
  *found = allocations.items[index];
  return true;
}

static void insert(Allocation allocation) {
  size_t index = first_after(allocation.buffer.address), later = buffers.count - index;
  (void)RUNTIME_ADD(buffers);
  (void)RUNTIME_ADD(allocations);
  memmove(buffers.items + index + 1, buffers.items + index, later * sizeof(DeviceBuffer));
  memmove(allocations.items + index + 1, allocations.items + index, later * sizeof(Allocation));
  buffers.items[index] = allocation.buffer;
  allocations.items[index] = allocation;
  runtime.device.buffers = buffers.items;
  runtime.device.buffer_count = buffers.count;
}

static uint64_t unit_of(ZoneName zone) { return zone == ZONE_LARGE ? PAGE_BYTES : SMALL_UNIT; }

static uint64_t find_gap(ZoneName name, uint64_t bytes) {
  Zone *zone = &zones[name];
  uint64_t address = zone_start(name) + zone->full_bytes;
  bool is_full = true;
  for (size_t i = first_after(address); i < buffers.count && buffers.items[i].address < address + bytes; i++) {
    is_full &= buffers.items[i].address == address;
    address = round_up(end_of(&buffers.items[i]), unit_of(name));
    if (is_full) zone->full_bytes = address - zone_start(name);
  }
  return address;
}

// Pages cost nothing until they are touched.
static bool map_up_to(ZoneName name, uint64_t end) {
  Zone *zone = &zones[name];
  uint64_t start = zone_start(name) + zone->mapped_bytes;
  if (end <= start) return true;
  uint64_t bytes = round_up(end - start, PAGE_BYTES);
  if (zone->mapped_bytes + bytes > ZONE_BYTES ||
      mmap(pointer_to(start), bytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != pointer_to(start))
    return false;
  zone->mapped_bytes += bytes;
  return true;
}

static bool place(BufferKind kind, uint64_t size, DeviceBuffer *buffer) {
  ZoneName zone = kind == BUFFER_INTERNAL ? ZONE_INTERNAL : size > LARGEST_SMALL_BYTES ? ZONE_LARGE : ZONE_SMALL;
  if (size > MEMORY_BYTES - used_bytes) return false;
  uint64_t bytes = round_up(size, unit_of(zone)), address = find_gap(zone, bytes);
  if (!map_up_to(zone, address + bytes)) return false;
  *buffer = (DeviceBuffer){.address = address, .size = size, .padding = bytes - size, .bytes = pointer_to(address)};
  used_bytes += size;
  return true;
}

void *memory_allocate(BufferKind kind, uint64_t size) {
  Allocation allocation = {.kind = kind};
  if (!place(kind, size, &allocation.buffer)) return NULL;
  insert(allocation);
  return allocation.buffer.bytes;
}

void *memory_allocate_internal(uint64_t size) {
  void *bytes = memory_allocate(BUFFER_INTERNAL, size ? size : 1);
  if (!bytes) runtime_fail("there is no room for %llu bytes of the GPU's memory", (unsigned long long)size);
  return bytes;
}

// The alias starts where the memory does within a unit, so that it is aligned alike. Its buffer has no padding, which
// would be the program's other data.
bool memory_register(void *bytes, uint64_t size) {
  uint64_t address = address_of(bytes), offset = address % SMALL_UNIT;
  size_t next = first_after(address);
  DeviceBuffer room;
  if ((next < buffers.count && buffers.items[next].address < address + size) ||
      !place(BUFFER_ALIAS, offset + size, &room))
    return false;
  used_bytes -= offset;
  insert((Allocation){{.address = room.address + offset, .size = size, .bytes = bytes}, BUFFER_ALIAS, 0});
  insert((Allocation){{.address = address, .size = size, .bytes = bytes}, BUFFER_REGISTERED, room.address + offset});
  return true;
}

static void give_back(const Allocation *allocation) {
  const DeviceBuffer *buffer = &allocation->buffer;
  ZoneName name = (ZoneName)((buffer->address - FIRST_ADDRESS) / ZONE_BYTES);
  zones[name].full_bytes =
      min64(zones[name].full_bytes, (buffer->address - zone_start(name)) / SMALL_UNIT * SMALL_UNIT);
  used_bytes -= buffer->size;
  if (allocation->kind == BUFFER_ALIAS) return;
  if (name == ZONE_LARGE)
    madvise(buffer->bytes, buffer->size + buffer->padding, MADV_DONTNEED);
  else
    memset(buffer->bytes, 0, buffer->size + buffer->padding);
}

void memory_release(uint64_t address) {
  size_t index = first_after(address), later = buffers.count - index - 1;
  Allocation allocation = allocations.items[index];
  memmove(buffers.items + index, buffers.items + index + 1, later * sizeof(DeviceBuffer));
  memmove(allocations.items + index, allocations.items + index + 1, later * sizeof(Allocation));
  runtime.device.buffer_count = allocations.count = --buffers.count;
  if (allocation.kind == BUFFER_REGISTERED)
    memory_release(allocation.alias);
  else
    give_back(&allocation);
}

void memory_release_all(void) {
  for (size_t i = buffers.count; i--;) {
    if (i >= buffers.count) continue; // registered memory took its alias with it
    BufferKind kind = allocations.items[i].kind;
    if (kind != BUFFER_INTERNAL && kind != BUFFER_ALIAS) memory_release(buffers.items[i].address);
  }
}
