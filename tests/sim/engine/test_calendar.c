// The calendar must give what the heap gives.
#include "sim/engine/time/calendar.h"
#include "tests/support/support.h"

enum { ITEM_LIMIT = UINT16_MAX + 1000 }; // the lists cannot name the last thousand

typedef struct {
  Arena arena;
  Calendar calendar;
  CompletionQueue heap;
  CalendarLink links[ITEM_LIMIT];
  bool is_queued[ITEM_LIMIT];
  Cycle now;
} Queues;

static CalendarItems items_of(Queues *queues) { return (CalendarItems){queues->links, sizeof *queues->links}; }

static void add(Queues *queues, uint64_t seed, Cycle reach) {
  uint32_t item = (uint32_t)(ITEM_LIMIT - 1 - mix64(seed) % 20000);
  if (queues->is_queued[item]) return;
  queues->is_queued[item] = true;
  Completion completion = {queues->now + mix64(seed + 1) % reach, completion_rank(mix64(seed + 2) % 100, item)};
  queues->links[item].rank = completion.rank;
  calendar_add(&queues->calendar, &queues->arena, items_of(queues), item, completion.cycle);
  completions_add(&queues->heap, &queues->arena, completion);
}

static void take(Queues *queues) {
  Completion first = completions_take(&queues->heap);
  assert_int_equal(calendar_take(&queues->calendar, items_of(queues)), completion_item(first));
  queues->is_queued[completion_item(first)] = false;
  queues->now = first.cycle;
}

// The reaches give many ties, lists that go round the calendar, and completions that do not fit it.
static void completions_come_by_cycle_and_then_by_rank(void **state) {
  (void)state;
  static const Cycle reaches[] = {1, 5, 300, CALENDAR_CYCLES, CALENDAR_CYCLES + 1, 3 * CALENDAR_CYCLES, 1 << 20};
  static Queues queues;
  for (uint64_t step = 0; step < 70000; step++) {
    bool is_filling = step / 500 % 2 == 0;
    if (queues.heap.count && mix64(step) % 4 >= (is_filling ? 3U : 1U))
      take(&queues);
    else
      add(&queues, step << 8 | 1, reaches[step / 1000 % LENGTH(reaches)]);
    assert_int_equal(calendar_next_cycle(&queues.calendar), completions_next_cycle(&queues.heap));
  }
  calendar_clear(&queues.calendar);
  assert_int_equal(calendar_next_cycle(&queues.calendar), NEVER);
  arena_free(&queues.arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(completions_come_by_cycle_and_then_by_rank)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
