// The way from the SMs to L2 and back. SMs sit in clusters (GPCs). A cluster has one link each way, and each group of
// its SMs merges reads of a line that is on its way already. The invariant: no answer comes sooner than
// `nearest_latency` after its request has left the SM.
#pragma once
#include "sim/engine/memory/l2.h"

enum { MERGE_ENTRIES = 512 };

// A read that equal ones of its group may join.
typedef struct {
  Line line;
  uint64_t room : 20; // for more reads to join
  uint64_t sectors : LINE_SECTORS;
  uint64_t served : MEMORY_CYCLE_BITS; // the cycle that l2_read gave it
} RecentRead;

typedef struct {
  Fine free;
  Fine busy; // so far
} ClusterLink;

typedef struct {
  ClusterLink out;  // to L2, for writes and the requests of reads
  ClusterLink back; // from L2, for the data of reads
} Cluster;

// SMs of one cluster whose reads can merge.
typedef struct {
  RecentRead recent[MERGE_ENTRIES];
} MergeGroup;

typedef struct {
  L2 l2;
  Cluster *clusters; // NULL until crossbar_allocate
  uint32_t cluster_count;
  uint32_t first_single_sm; // see crossbar_cluster_of
  MergeGroup *groups;       // NULL until crossbar_allocate
  uint32_t *group_clusters; // the cluster of each group
  uint32_t sm_count;
  uint32_t group_count;
  uint32_t group_sms;    // 0 means that each cluster is one group
  uint16_t merge_room;   // the reads that may join one
  Cycle merge_cycles;    // for how long after it was served
  Fine out_time;         // of a flit on a cluster's link to L2
  Fine back_time;        // of a sector on the link back
  Cycle nearest_latency; // of a hit in the nearest slice
  Cycle latency_spread;  // what the farthest slice adds
} Crossbar;

void crossbar_configure(Crossbar *crossbar, const Machine *machine, Counters *counters);
// Gives each cluster one SM in turn, however few there are. Call it before crossbar_allocate.
void crossbar_deal_singly(Crossbar *crossbar);
void crossbar_allocate(Crossbar *crossbar, Bulk *bulk);      // before the first request
double crossbar_out_bytes_per_clock(const Machine *machine); // of a cluster's link to L2; 0 means no limit
uint32_t crossbar_cluster_of(const Crossbar *crossbar, uint32_t sm);
uint32_t crossbar_group_of(const Crossbar *crossbar, uint32_t sm);
// When the links, L2 and DRAM have finished all that they have begun.
Cycle crossbar_idle_cycle(const Crossbar *crossbar);
Fine crossbar_busiest_link(const Crossbar *crossbar);
// Counts the busy times of the links and of L2 from 0 again.
void crossbar_clear_busy(Crossbar *crossbar);

// Clusters take turns at being next to each half of L2.
HOT L2Place crossbar_locate(const Crossbar *crossbar, const Request *request) {
  return l2_locate(&crossbar->l2, request->line, crossbar->group_clusters[request->group] & (crossbar->l2.halves - 1));
}

HOT RecentRead *crossbar_recent_read(const Crossbar *crossbar, const Request *request) {
  return &crossbar->groups[request->group].recent[place_by_golden_ratio(request->line, MERGE_ENTRIES)];
}

HOT Cycle crossbar_use_link(ClusterLink *link, Cycle now, Fine duration) {
  link->busy += duration;
  return cycle_of(book_unbounded(&link->free, fine(now), duration));
}

HOT bool crossbar_may_merge(const Crossbar *crossbar, const RecentRead *recent, const Request *request) {
  return (recent->line == request->line) & !(request->sectors & ~(uint32_t)recent->sectors) & (recent->room > 0) &
         (request->cycle < recent->served + crossbar->merge_cycles);
}

HOT Cycle crossbar_read(Crossbar *crossbar, Cluster *cluster, const Request *request, const L2Place *place) {
  RecentRead *recent = crossbar_recent_read(crossbar, request);
  if (crossbar_may_merge(crossbar, recent, request)) {
    recent->room--;
    return max64(request->cycle, recent->served);
  }
  Cycle asked = crossbar_use_link(&cluster->out, request->cycle, request->flits * crossbar->out_time);
  Cycle turn = crossbar_use_link(&cluster->back, request->cycle, count_sectors(request->sectors) * crossbar->back_time);
  Cycle served = max64(max64(asked, turn), l2_read(&crossbar->l2, request, place));
  *recent = (RecentRead){.line = request->line,
                         .sectors = request->sectors & ALL_SECTORS,
                         .room = crossbar->merge_room,
                         .served = memory_cycle(served)};
  return served;
}

HOT Cycle crossbar_write(Crossbar *crossbar, Cluster *cluster, const Request *request, const L2Place *place) {
  Cycle turn = crossbar_use_link(&cluster->out, request->cycle, request->flits * crossbar->out_time);
  return max64(turn, l2_write(&crossbar->l2, request, place));
}

// Returns when the answer is back at the SM. `place` comes from crossbar_locate.
HOT Cycle crossbar_serve(Crossbar *crossbar, const Request *request, const L2Place *place) {
  uint32_t number = crossbar->group_clusters[request->group];
  Cluster *cluster = &crossbar->clusters[number];
  Cycle served = request->kind == REQUEST_READ ? crossbar_read(crossbar, cluster, request, place)
                                               : crossbar_write(crossbar, cluster, request, place);
  Cycle distance = hashed_delay(request->line / L2_SLICE_LINES + number, crossbar->latency_spread);
  Cycle later_sectors = (count_sectors(request->sectors) - 1) * crossbar->l2.sector_latency;
  return min64(served + crossbar->nearest_latency + distance + later_sectors, PAST_ANY_DEADLINE);
}
