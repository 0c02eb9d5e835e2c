#include "sim/engine/extrapolate/touches.h"

#include "sim/engine/fast/prefetch.h"

// A line that is recent must be one that L2 would still have.
enum { RECENT_LIMIT = 1 << 17, L2_LINES_PER_RECENT = 3 };
enum { LINE_WORDS = LINE_BYTES / 4 };

TouchList touches_create(Arena *arena, const Machine *machine) {
  uint64_t l2_lines = (uint64_t)machine->l2_kib * (1024 / LINE_BYTES);
  uint32_t recent_count = 1U << highest_bit(min64(l2_lines / L2_LINES_PER_RECENT, RECENT_LIMIT));
  uint64_t clusters = min64((uint64_t)machine->clusters, divide_up((uint64_t)machine->sms, SMS_DEALT));
  return (TouchList){.arena = arena,
                     .recent = arena_alloc(arena, recent_count, sizeof(uint32_t)),
                     .recent_count = recent_count,
                     .half_count = (uint32_t)min64((uint64_t)machine->l2_partitions, clusters)};
}

// Which SM gets a block is as good as random.
void touches_begin_block(TouchList *list, uint32_t turn) { list->half = place_by_hash(turn, list->half_count); }

static Touch *find_touch(TouchList *list, Line line) {
  uint32_t *number = &list->recent[place_evenly(line, list->recent_count)];
  if (*number < list->touches.count && list->touches.items[*number].line == line) {
    list->touches.items[*number].is_reused = true;
  } else {
    *number = (uint32_t)list->touches.count;
    *VECTOR_ADD(list->arena, list->touches, 1) = (Touch){.line = line % (1ULL << 40)};
  }
  return &list->touches.items[*number];
}

void touches_take_uses(void *context, const LineUse *uses, size_t count) {
  TouchList *list = context;
  for (const LineUse *use = uses; use < uses + count; use++) {
    Touch *touch = find_touch(list, use->line);
    touch->halves = (touch->halves | 1U << list->half) & 3;
    if (use->action != ACTION_STORE) touch->read |= use->sectors & ~(uint32_t)touch->written & ALL_SECTORS;
    if (use->action != ACTION_LOAD) touch->written |= use->sectors & ALL_SECTORS;
    if (use->action == ACTION_STORE) touch->words = min32(touch->words + (uint32_t)use->amount, LINE_WORDS) & 0x3f;
  }
}

typedef struct {
  uint64_t misses;
  uint64_t write_backs;
  uint64_t new_lines;
} Traffic;

static void write_back(L2Entry *entry, Traffic *traffic) {
  traffic->write_backs += count_sectors(entry->dirty);
  if (entry->lacking_words) traffic->misses += count_sectors(entry->dirty);
  entry->dirty = 0;
  entry->lacking_words = 0;
}

HOT L2Entry *bring_in(L2 *l2, uint32_t set, Line line, bool is_reused, Traffic *traffic) {
  L2Lookup lookup =
      l2->tags.is_usual ? l2_look_up_as(&l2->tags, set, line, USUAL_L2_WAYS, true) : l2_look_up(&l2->tags, set, line);
  if (lookup.found) return lookup.entry;
  write_back(lookup.entry, traffic);
  traffic->new_lines++;
  *lookup.entry = (L2Entry){.referenced = is_reused};
  return lookup.entry;
}

HOT void play_at_home(L2 *l2, uint32_t set, Line line, Touch touch, Traffic *traffic) {
  L2Entry *home = bring_in(l2, set, line, touch.is_reused, traffic);
  uint32_t fetched = l2->fetched[touch.read & ~(uint32_t)home->valid] & ~(uint32_t)home->valid;
  traffic->misses += count_sectors(fetched);
  home->valid |= (uint8_t)fetched;
  if (!touch.written) return;
  if (!home->dirty && l2->tags.uses[set].used_ways > l2->tags.dirty_limit) {
    L2Lookup excess = l2_find_excess_dirty(&l2->tags, set);
    if (excess.found) write_back(excess.entry, traffic);
  }
  l2_note_written(home, touch.written, touch.words);
}

// The line's near set is its home, unless the other half has reached it too.
HOT L2Place locate(const L2 *l2, Line line, Touch touch) {
  L2Place place = l2_locate(l2, line, touch.halves == 2);
  if (touch.halves == 3 && !l2_is_far(&place)) place.near_set += l2->set_count;
  prefetch_l2_set(l2, place.home_set);
  prefetch_l2_set(l2, place.near_set);
  return place;
}

HOT void play(L2 *l2, const L2Place *place, Line line, Touch touch, Traffic *traffic) {
  play_at_home(l2, place->home_set, line, touch, traffic);
  if (l2_is_far(place))
    bring_in(l2, place->near_set, line, touch.is_reused, traffic)->valid |= l2->fetched[touch.read] | touch.written;
}

void touches_play(L2 *l2, const Touch *touches, size_t count, Line offset, Work *work) {
  enum { BATCH = 32 }; // located together, so that the host has their sets by their turn
  Traffic traffic = {0};
  for (size_t first = 0; first < count; first += BATCH) {
    L2Place places[BATCH];
    const Touch *batch = touches + first;
    size_t size = min64(BATCH, count - first);
    for (size_t i = 0; i < size; i++) places[i] = locate(l2, offset + batch[i].line, batch[i]);
    for (size_t i = 0; i < size; i++) play(l2, &places[i], offset + batch[i].line, batch[i], &traffic);
  }
  work->of[WORK_MISSES] += (double)traffic.misses;
  work->of[WORK_WRITE_BACKS] += (double)traffic.write_backs;
  work->of[WORK_NEW_LINES] += (double)traffic.new_lines;
}
