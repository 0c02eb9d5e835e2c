#include "analysis/compare/profiler/order.h"

#include <string.h>

// Whether the names agree wherever the numbers meet, which they do at least once.
static bool pair_by_number(const LaunchLists *lists, size_t *partners) {
  size_t profiled_count = wcslen(lists->profiled);
  int64_t first = lists->first ? lists->first : 1;
  bool agrees = true;
  bool meets = false;
  for (size_t i = 0; lists->simulated[i]; i++) {
    if (lists->numbers[i] < first || (uint64_t)(lists->numbers[i] - first) >= profiled_count) continue;
    size_t place = (size_t)(lists->numbers[i] - first);
    if (lists->profiled[place] == lists->simulated[i]) partners[place] = i;
    agrees &= lists->profiled[place] == lists->simulated[i];
    meets = true;
  }
  return agrees && meets;
}

static bool is_repeated_in(const wchar_t *run, const wchar_t *list) {
  const wchar_t *found = wcsstr(list, run);
  return found && wcsstr(found + 1, run);
}

static bool pair_by_run(const LaunchLists *lists, size_t *partners) {
  const wchar_t *found = wcsstr(lists->simulated, lists->profiled);
  for (size_t i = 0; found && lists->profiled[i]; i++) partners[i] = (size_t)(found - lists->simulated) + i;
  if (found) return true;
  found = wcsstr(lists->profiled, lists->simulated);
  for (size_t i = 0; found && lists->simulated[i]; i++) partners[(size_t)(found - lists->profiled) + i] = i;
  return found;
}

// Says whether a kernel that both lists have has more launches in one of them.
static bool pair_by_kernel(Arena *arena, const LaunchLists *lists, size_t *partners) {
  size_t count = wcslen(lists->simulated);
  size_t *nexts = arena_alloc(arena, count, sizeof *nexts);                   // an index plus one, or 0 at the end
  size_t *heads = arena_alloc(arena, lists->kernel_count + 1, sizeof *heads); // each kernel's first free launch
  bool *is_shared = arena_alloc(arena, lists->kernel_count + 1, sizeof *is_shared);
  for (size_t i = count; i--;) {
    nexts[i] = heads[lists->simulated[i]];
    heads[lists->simulated[i]] = i + 1;
  }
  bool is_uneven = false;
  for (size_t i = 0; lists->profiled[i]; i++) {
    wchar_t kernel = lists->profiled[i];
    is_uneven |= is_shared[kernel] && !heads[kernel];
    if (!heads[kernel]) continue;
    is_shared[kernel] = true;
    partners[i] = heads[kernel] - 1;
    heads[kernel] = nexts[partners[i]];
  }
  for (size_t kernel = 1; kernel <= lists->kernel_count; kernel++) is_uneven |= is_shared[kernel] && heads[kernel];
  return is_uneven;
}

static size_t *no_partners(Arena *arena, const LaunchLists *lists) {
  size_t count = wcslen(lists->profiled);
  size_t *partners = arena_alloc(arena, count, sizeof *partners);
  for (size_t i = 0; i < count; i++) partners[i] = ORDER_NO_PARTNER;
  return partners;
}

LaunchOrder order_launches(Arena *arena, const LaunchLists *lists) {
  bool is_same = !lists->first && !wcscmp(lists->profiled, lists->simulated);
  bool is_repeated =
      is_repeated_in(lists->profiled, lists->simulated) || is_repeated_in(lists->simulated, lists->profiled);
  size_t *partners = no_partners(arena, lists);
  if (!is_same && (pair_by_number(lists, partners) || lists->first))
    return (LaunchOrder){ORDER_BY_NUMBER, is_repeated && !lists->first, partners};
  partners = no_partners(arena, lists);
  if (pair_by_run(lists, partners)) return (LaunchOrder){is_same ? ORDER_SAME : ORDER_BY_RUN, is_repeated, partners};
  bool is_uneven = pair_by_kernel(arena, lists, partners);
  return (LaunchOrder){ORDER_BY_KERNEL, is_uneven, partners};
}
