// The second half of a window: L2 serves the requests that have left the SMs, in the order of their cycles and then of
// their SMs.
#pragma once
#include "sim/engine/fast/prefetch.h"

// Call it when an SM has reached the window's end. SMs may do so in any order.
static void collect_departures(Window *window, Sm *sm) {
  Agenda *agenda = &window->agendas[sm->number];
  assert(agenda->cycle >= window->end);
  size_t begin = window->departures.count;
  Cycle first = link_next_departure(&sm->link);
  if (first < window->end) {
    agenda->cycle = min64(agenda->cycle, first + window->gpu->crossbar.nearest_latency); // no answer comes sooner
    (void)VECTOR_ROOM(&window->gpu->round_arena, window->departures, sm->link.outbox.count - sm->link.departed);
    do {
      Departure *departure = &window->departures.items[window->departures.count++];
      departure->answer = link_depart(&sm->link, &departure->request);
      window->departures_at[departure->request.cycle - window->start]++;
    } while (link_next_departure(&sm->link) < window->end);
  }
  agenda->departure = link_next_departure(&sm->link);
  window->departed[sm->number] = (Span){(uint32_t)begin, (uint32_t)window->departures.count};
}

// A counting sort by cycle, which keeps the order of the SMs.
static const uint32_t *sort_departures(Window *window) {
  uint32_t count = (uint32_t)window->departures.count;
  uint32_t *order = VECTOR_ROOM(&window->gpu->round_arena, window->departure_order, count);
  uint32_t *places = window->departures_at;
  uint32_t cycles = 0;
  for (uint32_t before = 0; before < count; cycles++) {
    before += places[cycles];
    places[cycles] = before - places[cycles];
  }
  for (uint32_t due = 0; due < window->due_count; due++) {
    Span span = window->departed[window->due_sms[due]];
    for (uint32_t i = span.begin; i < span.end; i++)
      order[places[window->departures.items[i].request.cycle - window->start]++] = i;
  }
  memset(places, 0, cycles * sizeof *places);
  return order;
}

// Each request is located some turns before it is served, so that the host has its sets by then. If the last window's
// reads often went on to DRAM, the host fetches their rows too.
APART void serve_departures(Window *window) {
  enum { AHEAD = 16 };
  Crossbar *crossbar = &window->gpu->crossbar;
  const Departure *departures = window->departures.items;
  const uint32_t *order = sort_departures(window);
  size_t count = window->departures.count;
  uint64_t dram_bytes_before = crossbar->l2.counters->dram_read_bytes;
  L2Place places[AHEAD];
  for (size_t i = 0; i < count + AHEAD; i++) {
    L2Place *place = &places[i % AHEAD];
    if (i >= AHEAD) {
      const Departure *served = &departures[order[i - AHEAD]];
      *served->answer = crossbar_serve(crossbar, &served->request, place);
      assert(*served->answer >= window->end);
    }
    if (i + AHEAD < count) __builtin_prefetch(&departures[order[i + AHEAD]]);
    if (i < count) {
      const Departure *located = &departures[order[i]];
      *place = crossbar_locate(crossbar, &located->request);
      prefetch_l2(crossbar, located, place);
      if (window->reads_dram) __builtin_prefetch(dram_row_of(&crossbar->l2.dram, located->request.line));
    }
  }
  window->reads_dram = crossbar->l2.counters->dram_read_bytes - dram_bytes_before > count * SECTOR_BYTES / 2;
  window->departures.count = 0;
}
