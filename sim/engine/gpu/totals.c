// From what the SMs and the memory have counted to a Result. No unit may have done more than it could.
#include "sim/engine/gpu/gpu.h"

#include "sim/engine/plan/route.h"

static uint64_t dirty_bytes(const L2 *l2) {
  uint64_t sectors = 0;
  for (uint32_t set = 0; l2->tags.uses && set < l2->halves * l2->set_count; set++)
    for (uint32_t way = 0; way < l2->tags.uses[set].used_ways; way++)
      sectors += count_sectors(l2_set_at(&l2->tags, set, l2->tags.ways).entries[way].dirty);
  return sectors * SECTOR_BYTES;
}

// What a warm-up has left makes up for as much, since this run pays for writing it back.
static void add_up_unwritten(const Gpu *gpu, Result *result) {
  if (!result->counters.l2_write_sectors) return;
  uint64_t dirty = dirty_bytes(&gpu->crossbar.l2);
  result->unwritten_bytes = dirty - min64(dirty, gpu->dirty_bytes_before);
}

void totals_clear(Gpu *gpu) {
  Worker *worker = &gpu->worker;
  *gpu->result = (Result){0};
  gpu->setup.origin = gpu->now;
  gpu->deadline = min64(gpu->now + (Cycle)gpu->machine->max_cycles, LAST_DEADLINE);
  gpu->longest_launch = 0;
  gpu->dirty_bytes_before = dirty_bytes(&gpu->crossbar.l2);
  worker->counters = (Counters){0};
  worker->coissued = worker->data_path_busy = worker->tags_busy = worker->link_flits = 0;
  crossbar_clear_busy(&gpu->crossbar);
  for (size_t i = 0; i < gpu->sms.count; i++) gpu->sms.items[i]->residency.activity.cycles = 0;
}

static void add_up_cycles(const Gpu *gpu, Result *result) {
  result->cycles = gpu->now - gpu->setup.origin;
  for (size_t i = 0; i < gpu->sms.count; i++) {
    Cycle active = gpu->sms.items[i]->residency.activity.cycles;
    result->active_cycles = max64(result->active_cycles, active);
    result->sm_cycles += active;
    result->sms_used += active > 0;
  }
}

// The SMs charge gaps in cycles, and only those that an issue ends. In the slots that are left, a scheduler had no
// warp.
static void add_up_slots(const Gpu *gpu, Result *result) {
  const IssueConfig *config = &gpu->setup.config.issue;
  Counters *counters = &result->counters;
  result->slots = result->sm_cycles / config->period * config->schedulers;
  counters->slots_issued = counters->warp_instructions - gpu->worker.coissued;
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
static void add_up_crossbar(const Gpu *gpu, Result *result) {
  Fine return_busy =
      (result->counters.l1_miss_sectors + result->counters.tma_read_sectors) * gpu->setup.config.ldst.return_time;
  double sm_links = in_cycles(max64(gpu->worker.link_flits * gpu->setup.config.ldst.flit_time, return_busy));
  double cluster_link = in_cycles(crossbar_busiest_link(&gpu->crossbar));
  if (cluster_link * (double)result->sm_cycles > sm_links * (double)result->cycles)
    set_unit(result, UNIT_crossbar, cluster_link, (double)result->cycles);
  else
    set_unit(result, UNIT_crossbar, sm_links, (double)result->sm_cycles);
}

static void add_up_units(const Gpu *gpu, Result *result) {
  const Machine *machine = gpu->machine;
  const Counters *counters = &result->counters;
  const L2 *l2 = &gpu->crossbar.l2;
  double sm_cycles = (double)result->sm_cycles;
  double cycles = (double)result->cycles;
  for (Unit unit = 0; unit < UNIT_COUNT; unit++)
    result->unit_capacity[unit] = sm_cycles * (double)route_unit_lanes(machine, unit);
  set_unit(result, UNIT_issue, (double)counters->warp_instructions, sm_cycles * machine_max_ipc(machine));
  set_unit(result, UNIT_l1, in_cycles(max64(gpu->worker.data_path_busy, gpu->worker.tags_busy)), sm_cycles);
  result->l1_tags_are_busier = gpu->worker.tags_busy > gpu->worker.data_path_busy;
  add_up_crossbar(gpu, result);
  set_unit(result, UNIT_l2, in_cycles(max64(l2->busy, l2->link_busy * l2->halves)),
           cycles * l2->halves * l2->slice_count);
  set_unit(result, UNIT_dram, (double)(counters->dram_read_bytes + counters->dram_write_bytes),
           cycles * machine->dram_gbps * 1e3 / machine->clock_mhz);
  const double rounding = 1 + 1e-12;
  for (Unit unit = 0; unit < UNIT_COUNT; unit++)
    assert(result->unit_work[unit] <= result->unit_capacity[unit] * rounding);
}

void totals_add_up(Gpu *gpu) {
  counters_add(&gpu->result->counters, &gpu->worker.counters);
  add_up_cycles(gpu, gpu->result);
  add_up_slots(gpu, gpu->result);
  add_up_units(gpu, gpu->result);
  add_up_unwritten(gpu, gpu->result);
}
