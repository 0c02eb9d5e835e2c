// A queue of completions that costs the host less than a heap, for a queue that is busy. It gives them in the same
// order. Each of the next cycles has a list, in the order of the ranks, and a mark that says whether that is in use. A
// completion that lies too far from the others waits in a heap.
#pragma once
#include "sim/engine/time/completions.h"

enum { CALENDAR_CYCLES = 1024, CALENDAR_WORDS = CALENDAR_CYCLES / 64 };

// The owner's items begin with this.
typedef struct {
  uint64_t rank; // as in Completion
  uint32_t next; // the item after it in its list; the last names the first
  uint32_t kind; // of the item, for the owner
} CalendarLink;

typedef struct {
  void *items;
  size_t size;
} CalendarItems;

// All zeros is an empty calendar.
typedef struct {
  Cycle next;           // NEVER less the cycle of the first completion, so that 0 means none
  size_t count;         // of completions in the lists
  Cycle first;          // the cycle of the first list in use
  Cycle last;           // the cycle of the last list in use
  uint16_t *last_items; // of each list, by its cycle mod CALENDAR_CYCLES
  CompletionQueue distant;
  uint64_t marks[CALENDAR_WORDS]; // a bit for each list that is in use
} Calendar;

HOT Cycle calendar_next_cycle(const Calendar *calendar) { return NEVER - calendar->next; }

HOT CalendarLink *calendar_link(CalendarItems items, size_t item) {
  return (CalendarLink *)((char *)items.items + item * items.size);
}

// Puts an item before the last of a list.
APART void calendar_insert(CalendarItems items, CalendarLink *last, uint32_t item) {
  CalendarLink *link = calendar_link(items, item);
  CalendarLink *before = last;
  while (calendar_link(items, before->next)->rank < link->rank) before = calendar_link(items, before->next);
  link->next = before->next;
  before->next = item;
}

// Adds an item to the list of `day`, which is its cycle mod CALENDAR_CYCLES.
HOT void calendar_list(Calendar *calendar, CalendarItems items, size_t day, uint32_t item) {
  CalendarLink *link = calendar_link(items, item);
  uint64_t *marks = &calendar->marks[day / 64];
  link->next = item;
  if (*marks >> day % 64 & 1) {
    CalendarLink *last = calendar_link(items, calendar->last_items[day]);
    if (RARELY(link->rank < last->rank)) {
      calendar_insert(items, last, item);
      return;
    }
    link->next = last->next;
    last->next = item;
  }
  *marks |= 1ULL << day % 64;
  calendar->last_items[day] = (uint16_t)item;
}

// The item must have its rank, from completion_rank with its own number.
HOT void calendar_add(Calendar *calendar, Arena *arena, CalendarItems items, uint32_t item, Cycle cycle) {
  Cycle first = calendar->count ? min64(calendar->first, cycle) : cycle;
  Cycle last = calendar->count ? max64(calendar->last, cycle) : cycle;
  calendar->next = max64(calendar->next, NEVER - cycle);
  if (RARELY(last - first >= CALENDAR_CYCLES || item > UINT16_MAX)) {
    completions_add(&calendar->distant, arena, (Completion){cycle, calendar_link(items, item)->rank});
    return;
  }
  if (RARELY(!calendar->last_items))
    calendar->last_items = arena_resize(arena, NULL, CALENDAR_CYCLES, sizeof(uint16_t));
  calendar->first = first;
  calendar->last = last;
  calendar->count++;
  calendar_list(calendar, items, cycle % CALENDAR_CYCLES, item);
}

// The last item of the first list. The lists must not all be empty.
HOT uint32_t calendar_first_list(const Calendar *calendar) {
  return calendar->last_items[calendar->first % CALENDAR_CYCLES];
}

HOT uint32_t calendar_first_item(const Calendar *calendar, CalendarItems items) {
  return calendar_link(items, calendar_first_list(calendar))->next;
}

// The first cycle from `cycle` on whose list is in use. There must be one.
HOT Cycle calendar_find(const Calendar *calendar, Cycle cycle) {
  for (;; cycle = (cycle | 63) + 1) {
    uint64_t marks = calendar->marks[cycle / 64 % CALENDAR_WORDS] >> cycle % 64;
    if (USUALLY(marks)) return cycle + lowest_bit(marks);
  }
}

HOT uint32_t calendar_take_listed(Calendar *calendar, CalendarItems items) {
  size_t day = calendar->first % CALENDAR_CYCLES;
  uint32_t last_item = calendar_first_list(calendar);
  CalendarLink *last = calendar_link(items, last_item);
  uint32_t item = last->next;
  last->next = calendar_link(items, item)->next;
  calendar->marks[day / 64] ^= (uint64_t)(item == last_item) << day % 64;
  if (USUALLY(--calendar->count)) calendar->first = calendar_find(calendar, calendar->first);
  return item;
}

HOT bool calendar_is_distant_first(const Calendar *calendar, CalendarItems items) {
  if (USUALLY(!calendar->distant.count) || calendar->distant.items->cycle != calendar_next_cycle(calendar))
    return false;
  if (!calendar->count) return true;
  Completion listed = {calendar->first, calendar_link(items, calendar_first_item(calendar, items))->rank};
  return completion_precedes(calendar->distant.items, &listed);
}

// Removes the first completion, and returns its item.
HOT uint32_t calendar_take(Calendar *calendar, CalendarItems items) {
  uint32_t item = RARELY(calendar_is_distant_first(calendar, items))
                      ? completion_item(completions_take(&calendar->distant))
                      : calendar_take_listed(calendar, items);
  Cycle listed = calendar->count ? calendar->first : NEVER;
  calendar->next = NEVER - min64(listed, completions_next_cycle(&calendar->distant));
  return item;
}

// Asks the host for the lists of so many cycles.
HOT void calendar_prefetch(const Calendar *calendar, Cycle cycles) {
  for (Cycle later = 0; calendar->count && later < cycles; later += HOST_LINE_BYTES / sizeof *calendar->last_items)
    __builtin_prefetch(&calendar->last_items[(calendar->first + later) % CALENDAR_CYCLES]);
}

static inline void calendar_clear(Calendar *calendar) {
  calendar->distant.count = 0;
  *calendar = (Calendar){.last_items = calendar->last_items, .distant = calendar->distant};
}
