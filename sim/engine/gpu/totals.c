// From what the SMs and the memory have counted to a Tally, and from that to a Result.
#include "sim/engine/gpu/gpu.h"

#include "sim/engine/plan/route.h"
#include <math.h>

uint64_t totals_dirty_bytes(const L2 *l2) {
  uint64_t sectors = 0;
  for (uint32_t set = 0; l2->tags.uses && set < l2->halves * l2->set_count; set++)
    for (uint32_t way = 0; way < l2->tags.uses[set].used_ways; way++)
      sectors += count_sectors(l2_set_at(&l2->tags, set, l2->tags.ways).entries[way].dirty);
  return sectors * SECTOR_BYTES;
}

// What a warm-up has left makes up for as much, since this run pays for writing it back.
static void add_up_unwritten(const Gpu *gpu, Result *result) {
  if (!result->counters.l2_write_sectors) return;
  uint64_t dirty = totals_dirty_bytes(&gpu->crossbar.l2);
  result->unwritten_bytes = dirty - min64(dirty, gpu->dirty_bytes_before);
}

void totals_clear(Gpu *gpu) {
  Worker *worker = &gpu->worker;
  *gpu->result = (Result){0};
  gpu->setup.origin = gpu->now;
  gpu->deadline = min64(gpu->now + (Cycle)gpu->machine->max_cycles, LAST_DEADLINE);
  gpu->longest_launch = 0;
  gpu->dirty_bytes_before = totals_dirty_bytes(&gpu->crossbar.l2);
  worker->counters = (Counters){0};
  worker->coissued = worker->data_path_busy = worker->tags_busy = worker->link_flits = 0;
  crossbar_clear_busy(&gpu->crossbar);
  for (size_t i = 0; i < gpu->sms.count; i++) gpu->sms.items[i]->residency.activity.cycles = 0;
}

Tally totals_read(const Gpu *gpu, Cycle now) {
  const Worker *worker = &gpu->worker;
  Tally tally = {.counters = gpu->result->counters,
                 .cycles = now - gpu->setup.origin,
                 .coissued = worker->coissued,
                 .link_flits = worker->link_flits,
                 .data_path_busy = worker->data_path_busy,
                 .tags_busy = worker->tags_busy,
                 .cluster_link_busy = crossbar_busiest_link(&gpu->crossbar),
                 .slices_busy = gpu->crossbar.l2.busy,
                 .half_links_busy = gpu->crossbar.l2.link_busy};
  counters_add(&tally.counters, &worker->counters);
  memcpy(tally.pipe_work, gpu->result->unit_work, sizeof tally.pipe_work);
  for (size_t i = 0; i < gpu->sms.count; i++) {
    const Activity *activity = &gpu->sms.items[i]->residency.activity;
    Cycle active = activity->cycles + now - min64(now, activity->from);
    tally.active_cycles = max64(tally.active_cycles, active);
    tally.sm_cycles += active;
  }
  return tally;
}

// The SMs charge gaps in cycles, and only those that an issue ends. In the slots that are left, a scheduler had no
// warp.
static void add_up_slots(const Tally *tally, const IssueConfig *config, Result *result) {
  Counters *counters = &result->counters;
  result->slots = result->sm_cycles / config->period * config->schedulers;
  counters->slots_issued = counters->warp_instructions - tally->coissued;
  uint64_t charged = counters->slots_issued;
  for (Stall cause = 0; cause < STALL_COUNT; cause++) {
    counters->stalls[cause] /= config->period;
    charged += counters->stalls[cause];
  }
  assert(charged <= result->slots);
  counters->stalls[STALL_no_warp] += result->slots - charged;
}

static void set_unit(Result *result, Unit unit, double work, double capacity) {
  result->unit_work[unit] = work;
  result->unit_capacity[unit] = capacity;
}

static double in_cycles(Fine time) { return (double)time / FINE_CYCLE; }

// Of the SMs' own links and the clusters' links, the busier kind counts.
static void add_up_crossbar(const Tally *tally, const LdstConfig *config, Result *result) {
  Fine return_busy = (tally->counters.l1_miss_sectors + tally->counters.tma_read_sectors) * config->return_time;
  double sm_links = in_cycles(max64(tally->link_flits * config->flit_time, return_busy));
  double cluster_link = in_cycles(tally->cluster_link_busy);
  if (cluster_link * (double)tally->sm_cycles > sm_links * (double)tally->cycles)
    set_unit(result, UNIT_crossbar, cluster_link, (double)tally->cycles);
  else
    set_unit(result, UNIT_crossbar, sm_links, (double)tally->sm_cycles);
}

static void add_up_units(const Tally *tally, const SmConfig *config, const L2 *l2, Result *result) {
  const Machine *machine = config->machine;
  const Counters *counters = &tally->counters;
  double sm_cycles = (double)tally->sm_cycles;
  double cycles = (double)tally->cycles;
  for (Unit unit = 0; unit < UNIT_COUNT; unit++)
    set_unit(result, unit, tally->pipe_work[unit], sm_cycles * (double)route_unit_lanes(machine, unit));
  set_unit(result, UNIT_issue, (double)counters->warp_instructions, sm_cycles * machine_max_ipc(machine));
  set_unit(result, UNIT_l1, in_cycles(max64(tally->data_path_busy, tally->tags_busy)), sm_cycles);
  result->l1_tags_are_busier = tally->tags_busy > tally->data_path_busy;
  add_up_crossbar(tally, &config->ldst, result);
  set_unit(result, UNIT_l2, in_cycles(max64(tally->slices_busy, tally->half_links_busy * l2->halves)),
           cycles * l2->halves * l2->slice_count);
  set_unit(result, UNIT_dram, (double)(counters->dram_read_bytes + counters->dram_write_bytes),
           cycles * machine->dram_gbps * 1e3 / machine->clock_mhz);
}

double totals_highest_load(const Tally *tally, const SmConfig *config, const L2 *l2) {
  Result result = {0};
  double highest = 0;
  add_up_units(tally, config, l2, &result);
  for (Unit unit = 0; unit < UNIT_COUNT; unit++)
    if (result.unit_capacity[unit] > 0) highest = fmax(highest, result.unit_work[unit] / result.unit_capacity[unit]);
  return highest;
}

void totals_report(const Tally *tally, const SmConfig *config, const L2 *l2, Result *result) {
  result->counters = tally->counters;
  result->cycles = tally->cycles;
  result->active_cycles = tally->active_cycles;
  result->sm_cycles = tally->sm_cycles;
  add_up_slots(tally, &config->issue, result);
  add_up_units(tally, config, l2, result);
  const double rounding = 1 + 1e-12;
  for (Unit unit = 0; unit < UNIT_COUNT; unit++)
    assert(result->unit_work[unit] <= result->unit_capacity[unit] * rounding);
}

void totals_add_up(Gpu *gpu) {
  Tally tally = totals_read(gpu, gpu->now);
  totals_report(&tally, &gpu->setup.config, &gpu->crossbar.l2, gpu->result);
  for (size_t i = 0; i < gpu->sms.count; i++) gpu->result->sms_used += gpu->sms.items[i]->residency.activity.cycles > 0;
  add_up_unwritten(gpu, gpu->result);
}
