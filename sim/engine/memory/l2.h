// L2 is one or two halves, each of slices and sets. Every line has a home half, which talks to DRAM and takes all
// writes. An SM goes through its own half, which keeps a copy of a line whose home is the other.
//
// Requests come in the order of their cycles. Slices, links and channels are all booked at the request's own cycle, and
// fixed latencies are added afterwards, so the bookings are in time order too. The cycles that these functions return
// leave out the latency of a hit, which the crossbar adds: a request that waits for nothing gets its own cycle back.
#pragma once
#include "sim/engine/memory/dram.h"
#include "sim/engine/memory/l2_tags.h"

enum { L2_SLICE_LINES = 4, L2_PAGE_LINES = 32 }; // neighbours that share a slice, and that share a home

typedef struct {
  Fine free;
  Fine reads_free;         // for the reads that pass a long backlog
  Fine link_free;          // of the link to its twin in the other half; the slices of half 0 keep it
  Line atomic_line;        // of its last atomic
  uint32_t atomic_sectors; // of its last atomic
} L2Slice;

typedef struct {
  Dram dram;
  Counters *counters;
  L2Slice *slices;
  L2Tags tags;
  Fine busy;      // of all slices so far
  Fine link_busy; // of all links between the halves so far

  uint32_t halves;
  uint32_t slice_count; // per half
  uint32_t set_count;   // per half
  CachePolicy replacement;
  uint8_t fetched[ALL_SECTORS + 1]; // the sectors that a miss of these sectors fetches
  Fine clock_time;                  // one clock of L2
  Fine read_time;                   // of a sector at a slice
  Fine link_time;                   // of a sector between the halves
  Fine atomic_time;                 // between two integer atomics on one sector
  Fine float_atomic_time;           // between two floating-point atomics on one sector
  Cycle sector_latency;             // added by each sector of a request but the first
  Cycle queue_latency;              // see l2_read_slice
  Cycle far_latency;                // added by a trip to the other half and back
  Cycle eviction_latency;           // added by a write-back that must go first
  Cycle dram_latency;               // added by a miss, at least
  Cycle dram_spread;                // added to that, at most
} L2;

// Where a line lies, for a request that comes through one half. Near and home are the same if that half is its home.
typedef struct {
  uint32_t near_set;
  uint32_t home_set;
  uint32_t near_slice;
  uint32_t home_slice;
  uint32_t link; // between those two slices
} L2Place;

void l2_configure(L2 *l2, const Machine *machine, Counters *counters);
void l2_allocate(L2 *l2, Bulk *bulk); // before the first request
// When the slices, their links and DRAM have finished what they have begun.
Fine l2_idle_time(const L2 *l2);

HOT L2Place l2_locate(const L2 *l2, Line line, uint32_t near_half) {
  // Of two neighbouring pages one goes to each half, and there they count as one page.
  uint32_t page = (uint32_t)(line / L2_PAGE_LINES);
  uint32_t line_in_page = line % L2_PAGE_LINES;
  uint32_t home_half = (page + place_by_hash(page / 2, 2)) & (l2->halves - 1);
  uint32_t line_in_half = (page >> (l2->halves - 1)) * L2_PAGE_LINES + line_in_page;
  uint32_t slice = place_in_turn(line_in_half / L2_SLICE_LINES + (home_half << 30), l2->slice_count);
  // The lines of a page go to neighbouring sets.
  uint32_t set = place_by_hash(~page, l2->set_count) + line_in_page;
  if (RARELY(set >= l2->set_count)) set %= l2->set_count;
  return (L2Place){.near_set = near_half * l2->set_count + set,
                   .home_set = home_half * l2->set_count + set,
                   .near_slice = near_half * l2->slice_count + slice,
                   .home_slice = home_half * l2->slice_count + slice,
                   .link = slice};
}

HOT bool l2_is_far(const L2Place *place) { return place->near_set != place->home_set; }

// A slice takes at most one request per clock. Returns when this one's turn comes.
HOT Cycle l2_use_slice(L2 *l2, uint32_t slice, Cycle now, Fine duration) {
  duration = max64(duration, l2->clock_time);
  l2->busy += duration;
  return cycle_of(book_unbounded(&l2->slices[slice].free, fine(now), duration));
}

// The queue before a slice is short, and a longer backlog stays with the SMs that send it. So a read waits for all
// reads before it, but for writes and atomics no longer than l2_queue_latency.
HOT Cycle l2_read_slice(L2 *l2, uint32_t slice, Cycle now, Fine duration) {
  Cycle turn = l2_use_slice(l2, slice, now, duration);
  if (USUALLY(turn <= now + l2->queue_latency)) return turn;
  Fine *reads_free = &l2->slices[slice].reads_free;
  return cycle_of(book_unbounded(reads_free, fine(now + l2->queue_latency), max64(duration, l2->clock_time)));
}

HOT Cycle l2_use_link(L2 *l2, uint32_t link, Cycle now, uint32_t flits) {
  l2->link_busy += flits * l2->link_time;
  return cycle_of(book_unbounded(&l2->slices[link].link_free, fine(now), flits * l2->link_time));
}

// DRAM takes whole sectors, so those that were written only in part are read first. Returns when the line has left.
APART Cycle l2_write_back(L2 *l2, Line line, L2Entry entry, Cycle now) {
  if (entry.lacking_words) dram_read(&l2->dram, line, entry.dirty, fine(now));
  return dram_write(&l2->dram, line, entry.dirty, fine(now));
}

HOT L2Entry *l2_finish_lookup(L2 *l2, L2Lookup lookup, const Request *request, Cycle *cycle) {
  if (lookup.found) return lookup.entry;
  if (lookup.entry->dirty)
    *cycle =
        max64(*cycle, l2_write_back(l2, lookup.evicted_line, *lookup.entry, request->cycle) + l2->eviction_latency);
  *lookup.entry = (L2Entry){0};
  return lookup.entry;
}

// Finds the request's line in a set, or brings it in with no sectors. A write-back on the way delays *cycle.
// The usual cache gets code that is compiled for its constants.
HOT L2Entry *l2_touch(L2 *l2, uint32_t index, const Request *request, Cycle *cycle) {
  if (RARELY(!l2->tags.is_usual))
    return l2_finish_lookup(l2, l2_look_up(&l2->tags, index, request->line), request, cycle);
  return l2_finish_lookup(l2, l2_look_up_as(&l2->tags, index, request->line, USUAL_L2_WAYS, true), request, cycle);
}

// The same for the home of a line that is about to be written. If that makes one dirty line too many in the set,
// another is written back first, and stays.
HOT L2Entry *l2_touch_to_write(L2 *l2, uint32_t index, const Request *request, Cycle *cycle) {
  L2Entry *home = l2_touch(l2, index, request, cycle);
  if (home->dirty || l2->tags.uses[index].used_ways <= l2->tags.dirty_limit) return home;
  L2Lookup excess = l2_find_excess_dirty(&l2->tags, index);
  if (!excess.found) return home;
  *cycle = max64(*cycle, l2_write_back(l2, excess.evicted_line, *excess.entry, request->cycle));
  excess.entry->dirty = 0;
  excess.entry->lacking_words = 0;
  return home;
}

// What a request's miss of these sectors brings into an entry.
HOT uint32_t l2_sectors_to_fetch(const L2 *l2, const Request *request, const L2Entry *entry, uint32_t missing) {
  return (request->fetches_line ? ALL_SECTORS : l2->fetched[missing]) & ~(uint32_t)entry->valid;
}

// When sectors are in the line's home, for a request that has had its turn at the slice there at `cycle`.
HOT Cycle l2_fetch_home(L2 *l2, const Request *request, L2Entry *home, uint32_t sectors, Cycle cycle) {
  Cycle others_ready = l2_sectors_ready(home, sectors);
  uint32_t missing = sectors & ~(uint32_t)home->valid;
  if (missing) {
    uint32_t fetched = l2_sectors_to_fetch(l2, request, home, missing);
    cycle = max64(cycle, dram_read(&l2->dram, request->line, fetched, fine(request->cycle)));
    cycle += l2->dram_latency + hashed_delay(~(request->line / DRAM_ROW_LINES), l2->dram_spread);
    cycle += (count_sectors(missing) - 1) * l2->sector_latency;
    l2_note_requested(home, fetched, request->cycle, cycle);
  }
  return max64(cycle, others_ready);
}

// When a read's sectors are in the near half's copy, which fetches what it lacks from the home.
HOT Cycle l2_fetch_copy(L2 *l2, const Request *request, const L2Place *place, L2Entry *copy, Cycle cycle) {
  Cycle others_ready = l2_sectors_ready(copy, request->sectors);
  uint32_t missing = request->sectors & ~(uint32_t)copy->valid;
  if (missing) {
    uint32_t fetched = l2_sectors_to_fetch(l2, request, copy, missing);
    cycle = max64(cycle, l2_read_slice(l2, place->home_slice, request->cycle, count_sectors(fetched) * l2->read_time));
    cycle = max64(cycle, l2_use_link(l2, place->link, request->cycle, count_sectors(fetched)));
    L2Entry *home = l2_touch(l2, place->home_set, request, &cycle);
    cycle = l2_fetch_home(l2, request, home, fetched, cycle) + l2->far_latency;
    l2_note_requested(copy, fetched, request->cycle, cycle);
  }
  return max64(cycle, others_ready);
}

HOT Cycle l2_read(L2 *l2, const Request *request, const L2Place *place) {
  Counters *counters = l2->counters;
  uint32_t count = count_sectors(request->sectors);
  uint64_t dram_bytes_before = counters->dram_read_bytes;
  Cycle cycle = l2_read_slice(l2, place->near_slice, request->cycle, count * l2->read_time);
  L2Entry *entry = l2_touch(l2, place->near_set, request, &cycle);
  cycle = l2_is_far(place) ? l2_fetch_copy(l2, request, place, entry, cycle)
                           : l2_fetch_home(l2, request, entry, request->sectors, cycle);
  counters->l2_read_sectors += count;
  counters->l2_miss_sectors += min64(count, (counters->dram_read_bytes - dram_bytes_before) / SECTOR_BYTES);
  return cycle;
}

// A slice takes a clock for each flit of a write, and one and a half at least.
HOT Fine l2_write_time(const L2 *l2, uint32_t flits) { return max32(2 * flits, 3) * l2->clock_time / 2; }

// A store also leaves its sectors in the near half.
HOT Cycle l2_store(L2 *l2, const Request *request, const L2Place *place) {
  Cycle cycle = l2_use_slice(l2, place->home_slice, request->cycle, l2_write_time(l2, request->flits));
  if (l2_is_far(place)) l2_touch(l2, place->near_set, request, &cycle)->valid |= request->sectors;
  l2_note_written(l2_touch_to_write(l2, place->home_set, request, &cycle), request->sectors, request->amount);
  return cycle;
}

// Operations on different sectors follow one another at the rate of writes. One on the same sector as the last must
// wait for it, also if that was the slice's last request.
HOT Fine l2_atomic_time(const L2 *l2, const L2Slice *slice, const Request *request) {
  uint32_t first_passes = count_sectors(request->sectors);
  if (first_passes == 1 && slice->atomic_line == request->line && slice->atomic_sectors == request->sectors)
    first_passes = 0;
  Fine repeat_time = request->kind == REQUEST_FLOAT_ATOMIC ? l2->float_atomic_time : l2->atomic_time;
  return (first_passes ? l2_write_time(l2, first_passes) : 0) + (request->amount - first_passes) * repeat_time;
}

APART Cycle l2_atomic(L2 *l2, const Request *request, const L2Place *place) {
  L2Slice *slice = &l2->slices[place->home_slice];
  Cycle cycle = l2_use_slice(l2, place->home_slice, request->cycle, l2_atomic_time(l2, slice, request));
  slice->atomic_line = request->line;
  slice->atomic_sectors = request->sectors;
  L2Entry *home = l2_touch_to_write(l2, place->home_set, request, &cycle);
  home->dirty |= request->sectors & ALL_SECTORS;
  return l2_fetch_home(l2, request, home, request->sectors, cycle);
}

// A store or an atomic. The near half acknowledges it, but an old value has to come back from the home.
HOT Cycle l2_write(L2 *l2, const Request *request, const L2Place *place) {
  l2->counters->l2_write_sectors += count_sectors(request->sectors);
  Cycle cycle = request->kind == REQUEST_WRITE ? l2_store(l2, request, place) : l2_atomic(l2, request, place);
  if (!l2_is_far(place)) return cycle;
  cycle = max64(cycle, l2_use_link(l2, place->link, request->cycle, request->flits));
  return cycle + (request->returns ? l2->far_latency : 0);
}
