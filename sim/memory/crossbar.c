#include "sim/memory/crossbar.h"

#include "sim/memory/l2_requests.h"

// A GPU with few SMs has few clusters, not thin ones: SMs are dealt out this many at a time.
enum { SMS_DEALT = 8 };

void crossbar_create(Crossbar *crossbar, Bulk *bulk, const Machine *machine, Counters *counters) {
  // The way through L1 runs on the SM's clock. The rest takes the same time at any SM clock.
  int64_t inside = machine->l1_latency < machine->l2_latency ? machine->l1_latency : machine->l2_latency;
  Cycle hit = (Cycle)inside + rescale_latency(machine, machine->l2_latency - inside);
  Cycle spread = min64(rescale_latency(machine, machine->l2_latency_spread), hit - 1);
  // A cluster's link to L2 is no wider than a flit for each of its SMs.
  uint64_t cluster_sms = max64(SMS_DEALT, divide_up((uint64_t)machine->sms, (uint64_t)machine->clusters));
  uint64_t write_bytes = min64((uint64_t)machine->cluster_write_bytes_per_clock, cluster_sms * SECTOR_BYTES);
  *crossbar = (Crossbar){.cluster_count = (uint32_t)machine->clusters,
                         .merge_room = (uint16_t)(machine->cluster_merged_reads - 1),
                         .flit_time = link_time(machine, (double)write_bytes),
                         .return_time = link_time(machine, (double)machine->cluster_read_bytes_per_clock),
                         .nearest_latency = hit - spread / 2,
                         .latency_spread = spread,
                         .merge_cycles = rescale_latency(machine, machine->cluster_merge_latency)};
  l2_create(&crossbar->l2, bulk, machine, counters);
}

static void take_memory(Crossbar *crossbar) {
  crossbar->clusters = bulk_take_zeroed(crossbar->l2.bulk, crossbar->cluster_count, sizeof *crossbar->clusters);
  l2_take_memory(&crossbar->l2);
}

uint32_t crossbar_cluster_of(const Crossbar *crossbar, uint32_t sm) { return sm / SMS_DEALT % crossbar->cluster_count; }

static Cycle pass_link(Fine *free, Fine *busy, Cycle now, Fine duration) {
  *busy += duration;
  return cycle_of(book(free, fine(now), duration));
}

static RecentRead *recent_read(Cluster *cluster, uint32_t line) {
  return &cluster->recent[scale32(line * 0x9e3779b1U, MERGE_ENTRIES)];
}

static Cycle read_line(Crossbar *crossbar, Cluster *cluster, const Request *request, const Place *place) {
  RecentRead *recent = recent_read(cluster, request->line);
  if ((recent->line == request->line) & !(request->sectors & ~recent->sectors) & (recent->room > 0) &
      (request->cycle < recent->served + crossbar->merge_cycles)) {
    recent->room--;
    return max64(request->cycle, recent->served);
  }
  Cycle served = max64(pass_link(&cluster->return_free, &cluster->return_busy, request->cycle,
                                 count_sectors(request->sectors) * crossbar->return_time),
                       l2_read(&crossbar->l2, request, place));
  *recent = (RecentRead){request->line, request->sectors, crossbar->merge_room, served};
  return served;
}

static Cycle serve(Crossbar *crossbar, const Request *request, uint32_t number, const Place *place) {
  Cluster *cluster = &crossbar->clusters[number];
  Cycle distance = scale32(mix32(request->line / ROW_LINES + number), (uint32_t)crossbar->latency_spread + 1);
  Cycle served = request->kind == REQUEST_READ ? read_line(crossbar, cluster, request, place)
                                               : max64(pass_link(&cluster->out_free, &cluster->out_busy, request->cycle,
                                                                 request->flits * crossbar->flit_time),
                                                       l2_write(&crossbar->l2, request, place));
  return served + crossbar->nearest_latency + distance +
         (count_sectors(request->sectors) - 1) * crossbar->l2.sector_latency;
}

void crossbar_serve(Crossbar *crossbar, const Arrival *arrivals, const uint32_t *order, size_t count) {
  enum { AHEAD = 16 };
  Place places[AHEAD];
  if (!crossbar->clusters) take_memory(crossbar);
  for (size_t i = 0; i < count + AHEAD; i++) {
    if (i >= AHEAD) {
      const Arrival *arrival = &arrivals[order[i - AHEAD]];
      *arrival->answer = min64(serve(crossbar, &arrival->request, arrival->cluster, &places[i % AHEAD]), NEVER / 2);
    }
    if (i + AHEAD < count) __builtin_prefetch(&arrivals[order[i + AHEAD]]);
    if (i < count) {
      const Arrival *arrival = &arrivals[order[i]];
      __builtin_prefetch(arrival->answer);
      __builtin_prefetch(recent_read(&crossbar->clusters[arrival->cluster], arrival->request.line));
      places[i % AHEAD] = l2_locate(&crossbar->l2, arrival->request.line, arrival->cluster & (crossbar->l2.halves - 1));
    }
  }
}

Fine crossbar_take_busy(Crossbar *crossbar) {
  Fine busiest = 0;
  for (uint32_t i = 0; crossbar->clusters && i < crossbar->cluster_count; i++) {
    Cluster *cluster = &crossbar->clusters[i];
    busiest = max64(busiest, max64(cluster->out_busy, cluster->return_busy));
    cluster->out_busy = cluster->return_busy = 0;
  }
  return busiest;
}
