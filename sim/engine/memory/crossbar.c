#include "sim/engine/memory/crossbar.h"

#include "sim/engine/memory/clocks.h"
#include <assert.h>

// A cluster's link to L2 is no wider than its SMs' links together.
double crossbar_out_bytes_per_clock(const Machine *machine) {
  uint64_t cluster_sms = max64(SMS_DEALT, divide_up((uint64_t)machine->sms, (uint64_t)machine->clusters));
  return (double)min64((uint64_t)machine->cluster_write_bytes_per_clock,
                       cluster_sms * (uint64_t)machine->crossbar_write_bytes_per_clock);
}

void crossbar_configure(Crossbar *crossbar, const Machine *machine, Counters *counters) {
  Cycle mean_latency = l2_hit_latency(machine);
  Cycle spread = min64(rescale_l2_latency(machine, machine->l2_latency_spread), mean_latency - 1);
  uint32_t round_sms = SMS_DEALT * (uint32_t)machine->clusters;
  *crossbar = (Crossbar){.sm_count = (uint32_t)machine->sms,
                         .cluster_count = (uint32_t)machine->clusters,
                         .first_single_sm = max32((uint32_t)machine->sms / round_sms, 1) * round_sms,
                         .group_sms = (uint32_t)machine->cluster_merge_sms,
                         .merge_room = (uint16_t)(machine->cluster_merged_reads - 1),
                         .merge_cycles = rescale_l2_latency(machine, machine->cluster_merge_latency),
                         .out_time = l2_link_time(machine, crossbar_out_bytes_per_clock(machine)),
                         .back_time = l2_link_time(machine, (double)machine->cluster_read_bytes_per_clock),
                         .nearest_latency = mean_latency - spread / 2,
                         .latency_spread = spread};
  assert(crossbar->nearest_latency >= 1);
  l2_configure(&crossbar->l2, machine, counters);
}

void crossbar_deal_singly(Crossbar *crossbar) { crossbar->first_single_sm = 0; }

void crossbar_allocate(Crossbar *crossbar, Bulk *bulk) {
  for (uint32_t sm = 0; sm < crossbar->sm_count; sm++)
    crossbar->group_count = max32(crossbar->group_count, crossbar_group_of(crossbar, sm) + 1);
  crossbar->clusters = bulk_take_zeroed(bulk, crossbar->cluster_count, sizeof *crossbar->clusters);
  crossbar->groups = bulk_take_zeroed(bulk, crossbar->group_count, sizeof *crossbar->groups);
  crossbar->group_clusters = bulk_take(bulk, crossbar->group_count, sizeof *crossbar->group_clusters);
  for (uint32_t i = 0; i < crossbar->group_count; i++) crossbar->group_clusters[i] = i % crossbar->cluster_count;
  l2_allocate(&crossbar->l2, bulk);
}

// Clusters take SMS_DEALT SMs in turn. Once each has some, those too few for a whole round go singly.
uint32_t crossbar_cluster_of(const Crossbar *crossbar, uint32_t sm) {
  return (sm < crossbar->first_single_sm ? sm / SMS_DEALT : sm) % crossbar->cluster_count;
}

static uint32_t number_in_cluster(const Crossbar *crossbar, uint32_t sm) {
  if (sm >= crossbar->first_single_sm) return sm / crossbar->cluster_count;
  return sm / SMS_DEALT / crossbar->cluster_count * SMS_DEALT + sm % SMS_DEALT;
}

uint32_t crossbar_group_of(const Crossbar *crossbar, uint32_t sm) {
  uint32_t in_cluster = crossbar->group_sms ? number_in_cluster(crossbar, sm) / crossbar->group_sms : 0;
  return in_cluster * crossbar->cluster_count + crossbar_cluster_of(crossbar, sm);
}

Cycle crossbar_idle_cycle(const Crossbar *crossbar) {
  if (!crossbar->clusters) return 0;
  Fine idle = l2_idle_time(&crossbar->l2);
  for (uint32_t i = 0; i < crossbar->cluster_count; i++)
    idle = max64(idle, max64(crossbar->clusters[i].out.free, crossbar->clusters[i].back.free));
  return cycle_after(idle);
}

Fine crossbar_busiest_link(const Crossbar *crossbar) {
  Fine busiest = 0;
  for (uint32_t i = 0; crossbar->clusters && i < crossbar->cluster_count; i++)
    busiest = max64(busiest, max64(crossbar->clusters[i].out.busy, crossbar->clusters[i].back.busy));
  return busiest;
}

void crossbar_clear_busy(Crossbar *crossbar) {
  for (uint32_t i = 0; crossbar->clusters && i < crossbar->cluster_count; i++)
    crossbar->clusters[i].out.busy = crossbar->clusters[i].back.busy = 0;
  crossbar->l2.busy = crossbar->l2.link_busy = 0;
}
