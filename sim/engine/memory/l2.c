#include "sim/engine/memory/l2.h"

#include "sim/engine/memory/clocks.h"
#include <math.h>

// A miss fetches each aligned group of sectors that it touches.
static uint8_t fetched_for(uint32_t missing, uint32_t group_sectors) {
  uint32_t fetched = 0;
  for (uint32_t group = (1U << group_sectors) - 1; group <= ALL_SECTORS; group <<= group_sectors)
    if (missing & group) fetched |= group;
  return (uint8_t)fetched;
}

// The parameter dram_latency is a mean over both homes, over the spread and over the refresh cycle. This takes those
// parts out of it.
static void set_dram_latency(L2 *l2, const Machine *machine) {
  Cycle mean = rescale_latency(machine, machine->dram_latency - machine->l2_latency);
  Cycle measured_far = l2->halves > 1 ? rescale_latency(machine, machine->l2_far_latency) : 0;
  mean -= min64(mean, measured_far / 2 + dram_mean_pause(&l2->dram));
  l2->dram_spread = min64(rescale_latency(machine, machine->dram_latency_spread), 2 * mean);
  l2->dram_latency = mean - l2->dram_spread / 2;
}

void l2_configure(L2 *l2, const Machine *machine, Counters *counters) {
  uint32_t halves = (uint32_t)machine->l2_partitions;
  double l2_clocks = machine->l2_clock_mhz / machine->clock_mhz; // per cycle
  // A half has room for one usual set at least, and is one set if it has fewer lines than l2_ways.
  uint32_t lines = max32((uint32_t)machine->l2_kib * (1024 / LINE_BYTES) / halves, USUAL_L2_WAYS);
  uint32_t ways = min32((uint32_t)machine->l2_ways, lines);
  *l2 =
      (L2){.counters = counters,
           .halves = halves,
           .slice_count = max32((uint32_t)machine->l2_slices / halves, 1),
           .set_count = lines / ways,
           .tags.ways = ways,
           .replacement = (CachePolicy)machine->l2_replacement,
           .clock_time = fine_duration(1, l2_clocks),
           .read_time = fine_duration(SECTOR_BYTES, machine->l2_bytes_per_clock * l2_clocks),
           .link_time = l2_link_time(machine, machine->l2_link_bytes_per_clock),
           .atomic_time = fine_duration(machine->atomic_interval, l2_clocks),
           .float_atomic_time = fine_duration(machine->float_atomic_interval, l2_clocks),
           .sector_latency = rescale_l2_latency(machine, machine->l2_sector_latency),
           .queue_latency = machine->l2_queue_latency ? rescale_l2_latency(machine, machine->l2_queue_latency) : NEVER,
           .far_latency = l2_far_latency(machine),
           .eviction_latency = rescale_latency(machine, machine->l2_eviction_latency)};
  for (uint32_t missing = 0; missing <= ALL_SECTORS; missing++)
    l2->fetched[missing] = fetched_for(missing, (uint32_t)machine->l2_fill_bytes / SECTOR_BYTES);
  l2->tags.dirty_limit = (uint32_t)ceil(machine->l2_dirty_share * l2->tags.ways);
  dram_configure(&l2->dram, machine, counters);
  set_dram_latency(l2, machine);
}

void l2_allocate(L2 *l2, Bulk *bulk) {
  l2->slices = bulk_take_zeroed(bulk, l2->halves * l2->slice_count, sizeof *l2->slices);
  l2_tags_allocate(&l2->tags, bulk, (size_t)l2->halves * l2->set_count, l2->replacement);
  dram_allocate(&l2->dram, bulk);
}

Fine l2_idle_time(const L2 *l2) {
  Fine idle = dram_idle_time(&l2->dram);
  for (uint32_t i = 0; i < l2->halves * l2->slice_count; i++)
    idle = max64(idle, max64(l2->slices[i].free, l2->slices[i].link_free));
  return idle;
}
