#include "driver/job/inputs/launches.h"

#include "sim/base/bits.h"
#include "sim/workload/decode/decoder.h"

// A list that is out of order is refused by launches_check.
static bool is_chosen(const void *context, uint64_t launch) {
  const LaunchLists *lists = context;
  for (size_t i = 0; i < lists->count; i++) {
    const Values *list = lists->items[i];
    uint64_t at = 0;
    for (uint64_t left = list->count; left > 1; left -= left / 2)
      if ((uint64_t)values_at(list, at + left / 2).integer <= launch) at += left / 2;
    if (!list->count || (uint64_t)values_at(list, at).integer == launch) return true;
  }
  return false;
}

bool launches_parse_flag(Arena *arena, const char *text, Values *launches, Error *error) {
  *launches = (Values){0};
  return !text || values_parse(arena, text, launches, error) || error_locate(error, "--launches", 0);
}

LaunchChoice launches_choice(const LaunchLists *lists) {
  uint64_t last = 0;
  for (size_t i = 0; i < lists->count; i++) {
    const Values *list = lists->items[i];
    last = max64(last, list->count ? (uint64_t)values_at(list, list->count - 1).integer : UINT64_MAX);
  }
  return (LaunchChoice){is_chosen, lists, last};
}

bool launches_open(Workload *workload, const char *path, const LaunchLists *lists, Error *error) {
  LaunchChoice choice = launches_choice(lists);
  return workload_open_some(workload, path, &choice, error);
}

bool launches_open_hashing_all(Workload *workload, const char *path, const LaunchLists *lists, Error *error) {
  return workload_open_some(workload, path, &(LaunchChoice){is_chosen, lists, UINT64_MAX}, error);
}

bool launches_check(const Values *launches, size_t count, Error *error) {
  int64_t previous = 0;
  for (uint64_t i = 0; i < launches->count; i++) {
    Value launch = values_at(launches, i);
    char text[VALUE_TEXT_SIZE];
    if (launch.kind != VALUE_INTEGER || launch.integer < 1 || (uint64_t)launch.integer > count)
      return error_set(error, "there is no launch %s: the workload has launches 1..%zu", value_text(launch, text),
                       count);
    if (launch.integer <= previous) return error_set(error, "launches must be listed in rising order, each once");
    previous = launch.integer;
  }
  return true;
}

bool launches_choose(Arena *arena, const Values *launches, App *app, Error *error) {
  const Workload *workload = app->workload;
  size_t count = workload->is_cuda_source ? LAUNCH_COUNT_LIMIT : workload->source ? 1 : workload->program.count;
  return launches_choose_among(arena, launches, count, app, error);
}

bool launches_choose_among(Arena *arena, const Values *launches, size_t count, App *app, Error *error) {
  if (!launches->count) return true;
  if (!launches_check(launches, count, error)) return false;
  uint64_t *numbers = arena_alloc(arena, launches->count, sizeof *numbers);
  for (uint64_t i = 0; i < launches->count; i++) numbers[i] = (uint64_t)values_at(launches, i).integer;
  app->launches = numbers;
  app->launch_count = launches->count;
  return true;
}
