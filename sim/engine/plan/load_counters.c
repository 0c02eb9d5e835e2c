#include "sim/engine/plan/load_counters.h"

#include <assert.h>

static bool takes_counter(const Instruction *instruction) {
  return class_has_lines(instruction->kind) && instruction->result.count &&
         instruction->result.first >= REGISTER_GENERAL;
}

static uint32_t count_loads(const Kernel *kernel) {
  uint32_t loads = 0;
  for (uint32_t i = 0; i < kernel->instruction_count; i++) loads += takes_counter(&kernel->instructions[i]);
  return loads;
}

// `loaded_by` has 1 + the index of the load that each register awaits, or 0.
static void note_use(uint32_t *first_uses, const uint32_t *loaded_by, Operand operand, uint32_t user) {
  for (uint32_t number = operand.first; number < operand.first + operand.count; number++)
    if (loaded_by[number] && !first_uses[loaded_by[number] - 1]) first_uses[loaded_by[number] - 1] = user;
}

// For each load, the first later instruction that reads or overwrites its result. 0 if there is none, and for others.
static const uint32_t *find_first_uses(Arena *arena, const Kernel *kernel) {
  uint32_t *first_uses = arena_alloc(arena, kernel->instruction_count, sizeof *first_uses);
  uint32_t *loaded_by = arena_alloc(arena, kernel->register_end, sizeof *loaded_by);
  for (uint32_t i = 0; i < kernel->instruction_count; i++) {
    const Instruction *instruction = &kernel->instructions[i];
    for (uint32_t source = 0; source < SOURCE_LIMIT; source++)
      note_use(first_uses, loaded_by, instruction->sources[source], i);
    note_use(first_uses, loaded_by, instruction->result, i);
    for (uint32_t part = 0; takes_counter(instruction) && part < instruction->result.count; part++)
      loaded_by[instruction->result.first + part] = i + 1;
  }
  return first_uses;
}

// `waiters` has the instruction that next waits for each counter. Returns that of the counter which the load takes.
// If none is free and the load is needed before the last of them, it is taken to have been given its own.
static uint32_t take_counter(uint32_t *waiters, uint32_t counters, uint32_t load, uint32_t first_use) {
  uint32_t *soonest = waiters, *latest = waiters;
  for (uint32_t *waiter = waiters; waiter < waiters + counters; waiter++) {
    if (*waiter == first_use) return first_use;
    if (*waiter < *soonest) soonest = waiter;
    if (*waiter > *latest) latest = waiter;
  }
  bool is_free = *soonest <= load;
  if (is_free) *soonest = first_use;
  return is_free || first_use < *latest ? first_use : *latest;
}

SharedWaits load_counters_assign(Arena *arena, const Kernel *kernel, uint32_t counters) {
  assert(counters <= LOAD_COUNTER_LIMIT);
  if (!counters || count_loads(kernel) <= counters) return (SharedWaits){0};
  SharedWaits waits = {.first = arena_alloc(arena, kernel->instruction_count, sizeof *waits.first),
                       .next = arena_alloc(arena, kernel->instruction_count, sizeof *waits.next)};
  const uint32_t *first_uses = find_first_uses(arena, kernel);
  uint32_t waiters[LOAD_COUNTER_LIMIT] = {0};
  for (uint32_t load = 0; load < kernel->instruction_count; load++) {
    if (!first_uses[load]) continue;
    uint32_t waiter = take_counter(waiters, counters, load, first_uses[load]);
    if (waiter == first_uses[load]) continue;
    waits.next[load] = waits.first[waiter];
    waits.first[waiter] = load + 1;
  }
  return waits;
}
