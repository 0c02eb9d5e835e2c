// What copies from the host leave in L2. They take no time and count in no metric, and neither do the write-backs of
// the lines that they evict. Their own lines are clean, and lie in their home half.
// Copies that are larger than L2 leave nothing but their end, so no more than that is played.
// With grid_scale, each copy is made for one replica after another.
#include "sim/engine/gpu/gpu.h"

#include "sim/base/map.h"

// Data that no launch touches only take room. For them each application has another address space, with the addresses
// of its trace.
enum { FIRST_UNTOUCHED_SPACE = APPLICATION_LIMIT + 1 };
static_assert(FIRST_UNTOUCHED_SPACE + APPLICATION_LIMIT <= 1 << (64 - LINE_SPACE_SHIFT), "too few address spaces");
static_assert((1ULL << HOST_COPY_ADDRESS_BITS) / LINE_BYTES <= 1ULL << LINE_SPACE_SHIFT, "a space is too small");

static Line first_line_of_page(const Program *program, const Launch *launch, uint64_t traced) {
  size_t low = 0, high = program->page_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (program->pages[middle].traced < traced)
      low = middle + 1;
    else
      high = middle;
  }
  if (low < program->page_count && program->pages[low].traced == traced &&
      program->pages[low].number < program->touched_pages)
    return launch->first_line + program->pages[low].number * PAGE_LINES;
  return ((Line)(FIRST_UNTOUCHED_SPACE + launch->application) << LINE_SPACE_SHIFT) + traced * PAGE_LINES;
}

static void leave_sectors(L2 *l2, Line line, uint32_t sectors) {
  L2Lookup lookup = l2_look_up(&l2->tags, l2_locate(l2, line, 0).home_set, line);
  if (!lookup.found || sectors == ALL_SECTORS) *lookup.entry = (L2Entry){.referenced = lookup.found};
  lookup.entry->valid |= (uint8_t)sectors;
}

static uint64_t last_byte(HostCopy copy) { return copy.address + copy.bytes - 1; }

static uint32_t sectors_in_line(HostCopy copy, uint64_t line) {
  uint64_t first = max64(copy.address, line * LINE_BYTES) % LINE_BYTES / SECTOR_BYTES;
  uint64_t last = min64(last_byte(copy), (line + 1) * LINE_BYTES - 1) % LINE_BYTES / SECTOR_BYTES;
  return (2U << last) - (1U << first);
}

static void play(L2 *l2, const Program *program, const Launch *launch, HostCopy copy, Line offset) {
  uint64_t first = copy.address / LINE_BYTES;
  Line page_start = 0;
  for (uint64_t line = first; line <= last_byte(copy) / LINE_BYTES; line++) {
    if (line == first || line % PAGE_LINES == 0) page_start = first_line_of_page(program, launch, line / PAGE_LINES);
    leave_sectors(l2, offset + page_start + line % PAGE_LINES, sectors_in_line(copy, line));
  }
}

typedef struct {
  HostCopy copy;
  uint32_t replica;
} ReplicaCopy;

typedef struct {
  VECTOR(ReplicaCopy) copies; // the latest first
  bool fills_l2;              // so that nothing older is left
} Remains;

// The last `room` bytes of a launch's copies. A buffer that is copied again and again counts once.
static Remains find_remains(Arena *arena, const Kernel *kernel, uint32_t replicas, uint64_t room) {
  Remains remains = {0};
  Map later = {0}; // by address, the bytes that later copies cover
  for (size_t i = kernel->copy_count; i-- && room;) {
    HostCopy copy = kernel->copies[i];
    uint64_t *covered = map_slot(arena, &later, copy.address);
    if (copy.bytes <= *covered) continue;
    for (uint32_t replica = replicas; replica-- && room;) {
      uint64_t bytes = min64(copy.bytes - *covered, room);
      *VECTOR_ADD(arena, remains.copies, 1) = (ReplicaCopy){{copy.address + copy.bytes - bytes, bytes}, replica};
      room -= bytes;
    }
    *covered = copy.bytes;
  }
  remains.fills_l2 = !room;
  return remains;
}

void copies_leave_in(L2 *l2, Arena *arena, const Machine *machine, const Program *program, const Launch *launch) {
  size_t sets = (size_t)l2->halves * l2->set_count;
  Remains remains =
      find_remains(arena, launch->plan.kernel, (uint32_t)machine->grid_scale, sets * l2->tags.ways * LINE_BYTES);
  if (remains.fills_l2) memset(l2->tags.uses, 0, sets * sizeof *l2->tags.uses);
  for (size_t i = remains.copies.count; i--;) {
    ReplicaCopy next = remains.copies.items[i];
    Line offset = addresses_offset((uint32_t)machine->layout_seed, launch->application, next.replica);
    play(l2, program, launch, next.copy, offset);
  }
}

void copies_fill_l2(Gpu *gpu, Cycle now) {
  while (completions_next_cycle(&gpu->copies) <= now) {
    Queue *queue = &gpu->queues[completion_item(completions_take(&gpu->copies))];
    if (!gpu->crossbar.clusters) crossbar_allocate(&gpu->crossbar, &gpu->memory);
    copies_leave_in(&gpu->crossbar.l2, &queue->launch_arena, gpu->machine, &gpu_application_of(gpu, queue)->program,
                    &queue->launch);
  }
}
