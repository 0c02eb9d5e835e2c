#include "driver/probe/measure.h"

#include "driver/process/command.h"
#include "sim/base/value.h"
#include <inttypes.h>
#include <stdlib.h>

enum { LOWER, MEDIAN, UPPER, QUARTILES };
enum { STEADY_CYCLES_PERCENT = 10, STEADY_CLOCK_PERCENT = 3 };

static bool build(const Workshop *workshop, const Device *device, const Cases *cases, Error *error) {
  const char *const flags[] = {"-std=c++17",
                               "-O3",
                               "--expt-relaxed-constexpr",
                               arena_printf(workshop->arena, "-arch=sm_%" PRId64, device->sm),
                               arena_printf(workshop->arena, "-DARRAY_MIB=%" PRId64, cases->array_mib),
                               NULL};
  return workshop_build(workshop, "main", flags, error);
}

static const char *write_cases(const Workshop *workshop, const Cases *cases, Error *error) {
  const char *text = "";
  for (const Case *each = cases->list.items; each < cases->list.items + cases->list.count; each++)
    text = arena_printf(workshop->arena, "%s%s %s\n", text, each->kernel, each->settings);
  return workshop_write(workshop, "cases", text, error);
}

static bool read_number(const Node *node, int64_t *number) {
  return node && node->text && text_to_integer(node->text, number) && *number >= INT32_MIN && *number <= INT32_MAX;
}

static bool read_count(const Node *node, int64_t *count) { return read_number(node, count) && *count > 0; }

// Each is a difference of two times, so on a busy GPU the lower one may be negative.
static bool read_quartiles(const Node *node, int64_t cycles[QUARTILES]) {
  return node && node->count == QUARTILES && read_number(&node->items[LOWER], &cycles[LOWER]) &&
         read_count(&node->items[MEDIAN], &cycles[MEDIAN]) && read_count(&node->items[UPPER], &cycles[UPPER]);
}

static bool read_clock(const Node *root, Cases *cases, Error *error) {
  int64_t first, last;
  if (!read_count(document_find(root, "first_mhz"), &first) || !read_count(document_find(root, "last_mhz"), &last))
    return error_set(error, "they did not find the clock");
  cases->clock_mhz = (first + last) / 2;
  if (100 * llabs(first - last) > STEADY_CLOCK_PERCENT * cases->clock_mhz)
    command_warn("the SM clock went from %" PRId64 " to %" PRId64 " MHz, which blurs the figures of L2 and DRAM", first,
                 last);
  return true;
}

static bool read_cycles(Arena *arena, const Node *root, Cases *cases, Error *error) {
  const Node *list = document_find(root, "cycles");
  const char *unsteady = "";
  for (size_t i = 0; i < cases->list.count; i++) {
    Case *each = &cases->list.items[i];
    int64_t cycles[QUARTILES];
    if (!read_quartiles(list && i < list->count ? &list->items[i] : NULL, cycles))
      return error_set(error, "they found no time for %s/%s", each->family, each->name);
    each->cycles = cycles[MEDIAN];
    if (100 * (cycles[UPPER] - cycles[LOWER]) > STEADY_CYCLES_PERCENT * cycles[MEDIAN])
      unsteady = arena_printf(arena, "%s %s/%s", unsteady, each->family, each->name);
  }
  if (*unsteady)
    command_warn("does another program or a display use the GPU? These cases varied by over %d%% from run to run:%s",
                 STEADY_CYCLES_PERCENT, unsteady);
  return true;
}

bool measure_cases(const Workshop *workshop, const Device *device, Cases *cases, Error *error) {
  const char *path = write_cases(workshop, cases, error);
  if (!path || !build(workshop, device, cases, error)) return false;
  const Node *root = workshop_run(workshop, "main", path, error);
  return (root && read_clock(root, cases, error) && read_cycles(workshop->arena, root, cases, error)) ||
         error_locate(error, "the microbenchmarks failed", 0);
}
