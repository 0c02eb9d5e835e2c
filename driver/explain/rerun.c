// What to try follows from the run: more parallel work, more of the busiest units, and shorter waits for the largest
// stalls. A change is a parameter's name and its new value as text, exactly as --set takes it. A rerun that cannot
// make its change, since a value would leave its range, is left out rather than shown under a false title. So is one
// that cannot help.
#include "driver/explain/rerun.h"

#include "driver/explain/remedies.h"
#include "driver/explain/shares.h"
#include "driver/process/parallel.h"
#include "sim/base/bits.h"
#include "sim/base/value.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { UNITS_TRIED = 2, STALLS_TRIED = 2 }; // and a third unit, if that too is near its peak
static const double LEAST_SHARE = 0.05;     // a stall below this is no suspect
static const double LEAST_BUSY = 0.2;       // nor is a unit below this, unless warps wait for it
static const double SATURATED = 0.95;       // while a unit is this busy, nothing else can gain 5%
static const double LARGE_GAIN = 0.2;       // if no rerun gains this much, all are tried together

typedef struct {
  Arena *arena;
  const Point *point;
  const Outcome *outcome; // of the point as it is
  Reruns *reruns;
  bool is_saturated;
} RerunPlan;

static void add_change(Arena *arena, Rerun *rerun, Change change) {
  for (size_t i = 0; i < rerun->changes.count; i++)
    if (!strcmp(rerun->changes.items[i].name, change.name)) return;
  *VECTOR_ADD(arena, rerun->changes, 1) = change;
}

static Value machine_value(const RerunPlan *plan, const char *name) {
  return point_get(plan->point, (Binding){.machine = machine_find_param(name)});
}

static bool is_kernel_param(const RerunPlan *plan, const char *name) { return mix_bind(plan->point->mix, name).kernel; }

// False if a kernel's parameter hides the machine's, which then cannot be set.
static bool scale(const RerunPlan *plan, Rerun *rerun, const char *name, double factor) {
  if (is_kernel_param(plan, name)) return false;
  Value value = machine_value(plan, name);
  double before = value_as_real(value);
  double after = value.kind == VALUE_REAL ? before * factor : ceil(before * factor);
  if (after != before) add_change(plan->arena, rerun, (Change){name, arena_printf(plan->arena, "%.15g", after)});
  return true;
}

static bool apply(const Rerun *rerun, Point *point) {
  Error ignored;
  for (size_t i = 0; i < rerun->changes.count; i++)
    if (!point_set_text(point, rerun->changes.items[i].name, rerun->changes.items[i].value, &ignored)) return false;
  return true;
}

static bool propose(const RerunPlan *plan, Rerun rerun) {
  Point trial = *plan->point;
  if (!rerun.changes.count || !apply(&rerun, &trial)) return false;
  rerun.original = plan->outcome;
  *VECTOR_ADD(plan->arena, *plan->reruns, 1) = rerun;
  return true;
}

static bool propose_kernel_double(const RerunPlan *plan, const char *name, const char *title) {
  Binding binding = mix_bind(plan->point->mix, name);
  Value value = point_get(plan->point, binding);
  if (value.kind != VALUE_INTEGER || value.integer < 1 || (binding.kernel && binding.kernel->is_macro)) return false;
  Rerun rerun = {.title = title};
  add_change(plan->arena, &rerun, (Change){name, arena_printf(plan->arena, "%" PRIu64, 2 * (uint64_t)value.integer)});
  return propose(plan, rerun);
}

// Doubles each limit that would keep the resident blocks below twice their number.
static void propose_residency(const RerunPlan *plan) {
  static const char *const params[LIMIT_COUNT] = {[LIMIT_THREADS] = "threads_per_sm",
                                                  [LIMIT_BLOCKS] = "blocks_per_sm",
                                                  [LIMIT_REGISTERS] = "registers_per_sm",
                                                  [LIMIT_SHARED] = "shared_kib"};
  const Occupancy *occupancy = &plan->outcome->result.occupancy;
  const Machine *machine = &plan->point->machine;
  Rerun rerun = {.title = "room for twice the warps"};
  for (size_t limit = 0; limit < LIMIT_COUNT; limit++)
    if (occupancy->blocks_by_limit[limit] < 2 * occupancy->blocks && !scale(plan, &rerun, params[limit], 2)) return;
  // Where the two are one array, more shared memory must not come out of the cache.
  if (machine->l1_unified && occupancy->blocks_by_limit[LIMIT_SHARED] < 2 * occupancy->blocks) {
    int64_t carved = machine->l1_kib - occupancy->cache_kib;
    if (is_kernel_param(plan, "l1_kib") || !scale(plan, &rerun, "carveout_kib", 2)) return;
    add_change(plan->arena, &rerun,
               (Change){"l1_kib", arena_printf(plan->arena, "%" PRId64, machine->l1_kib + carved)});
  }
  propose(plan, rerun);
}

// Lanes that also occupy another unit's lanes gain nothing unless that unit grows too.
static bool scale_hosts(const RerunPlan *plan, Rerun *rerun, const char *unit) {
  for (size_t depth = 0; depth < 2; depth++) {
    Value host = machine_value(plan, arena_printf(plan->arena, "%s_shares", unit));
    if (host.kind != VALUE_WORD || !strcmp(host.word, "none")) break;
    unit = host.word;
    if (!scale(plan, rerun, arena_printf(plan->arena, "%s_lanes", unit), 2)) return false;
  }
  return true;
}

static bool propose_remedy(const RerunPlan *plan, const Remedy *remedy, const char *unit) {
  Rerun rerun = {.title = remedy->title};
  for (size_t i = 0; i < LENGTH(remedy->params) && remedy->params[i]; i++) {
    const char *param = remedy->params[i];
    if (!remedy_param_matters(param, &plan->outcome->result.counters)) continue;
    if (i && value_as_real(machine_value(plan, param)) * remedy->factor > machine_find_param(param)->most) continue;
    if (!scale(plan, &rerun, param, remedy->factor)) return false;
  }
  return (!unit || scale_hosts(plan, &rerun, unit)) && propose(plan, rerun);
}

static void propose_more_work(const RerunPlan *plan) {
  const Result *result = &plan->outcome->result;
  uint64_t room = (uint64_t)result->occupancy.blocks * machine_sms_per_app(&plan->point->machine);
  uint32_t blocks = outcome_longest_blocks(plan->outcome);
  uint64_t longest_cycles =
      outcome_app_parts(plan->outcome, result->longest_application)[result->longest_launch].cycles;
  if (shares_warp_limit_binds(plan->outcome))
    propose_remedy(plan, &warp_limit_remedy, NULL);
  else
    propose_kernel_double(plan, "warps", "twice the warps");
  if (!plan->is_saturated && !shares_warp_limit_binds(plan->outcome) &&
      (blocks > room || plan->point->mix->app_count > 1))
    propose_residency(plan);
  propose_kernel_double(plan, "ilp", "twice the ILP");
  // The rate at which blocks are handed out is a limit that no unit and no stall shows.
  if (plan->point->machine.block_interval * blocks >= SHARE_NEAR_PEAK * (double)longest_cycles)
    propose_remedy(plan, &block_rate_remedy, NULL);
}

static Remedy remedy_for_unit(const RerunPlan *plan, const Share *unit) {
  const char *lanes = arena_printf(plan->arena, "%s_lanes", unit->name);
  if (unit_remedies[unit->index].title || !machine_find_param(lanes)) return unit_remedies[unit->index];
  return (Remedy){arena_printf(plan->arena, "twice the %s lanes", unit->name), 2, {lanes}};
}

static bool more_may_help(const RerunPlan *plan, const Share *unit) {
  const Result *result = &plan->outcome->result;
  const Machine *machine = &plan->point->machine;
  if (plan->is_saturated && unit->share < SHARE_NEAR_PEAK / 2) return false;
  if (unit->index == UNIT_issue && shares_resident_warps(plan->outcome) <= (uint64_t)machine->schedulers) return false;
  // More bytes on L1's data path do not relax its tags.
  if (unit->index == UNIT_l1 && result->l1_tags_are_busier &&
      2 * (double)machine->l1_tags_per_clock > machine_find_param("l1_tags_per_clock")->most)
    return false;
  bool warps_wait = unit_is_pipe((Unit)unit->index) &&
                    (double)result->counters.stalls[STALL_unit] >= LEAST_SHARE * (double)result->slots;
  return unit->share >= (warps_wait ? LEAST_SHARE : LEAST_BUSY);
}

static void propose_units(const RerunPlan *plan, const Shares *shares) {
  size_t tried = 0;
  for (const Share *unit = shares->units; unit < shares->units + UNIT_COUNT; unit++) {
    if (tried >= UNITS_TRIED + (unit->share >= SHARE_NEAR_PEAK)) return;
    Remedy remedy = remedy_for_unit(plan, unit);
    if (more_may_help(plan, unit)) tried += propose_remedy(plan, &remedy, unit->name);
  }
}

static void propose_stalls(const RerunPlan *plan, const Shares *shares) {
  size_t tried = 0;
  for (const Share *stall = shares->stalls; stall < shares->stalls + STALL_COUNT; stall++) {
    if (tried == STALLS_TRIED || stall->share < LEAST_SHARE) return;
    tried += propose_remedy(plan, &stall_remedies[stall->index], NULL);
  }
}

static double throughput(const Result *result) {
  return (double)result->counters.warp_instructions / (double)max64(result->cycles, 1);
}

static bool run(Arena *arena, void *context, Error *error) {
  (void)arena;
  Rerun *rerun = context;
  Point changed = *rerun->original->point;
  apply(rerun, &changed);
  Outcome outcome;
  bool ran = point_run(&changed, NULL, &outcome, error);
  rerun->status = outcome.result.status;
  if (ran && rerun->status == STATUS_OK)
    rerun->gain = throughput(&outcome.result) / throughput(&rerun->original->result) - 1;
  outcome_free(&outcome);
  return ran;
}

// Two limits that bind at once hide each other: relaxing either alone gains nothing.
static bool propose_combination(const RerunPlan *plan) {
  Rerun all = {.title = "all of these together", .combined = true};
  size_t parts = 0;
  for (size_t i = 0; i < plan->reruns->count; i++) {
    const Rerun *rerun = &plan->reruns->items[i];
    if (rerun->status != STATUS_OK) continue;
    parts++;
    for (size_t j = 0; j < rerun->changes.count; j++) add_change(plan->arena, &all, rerun->changes.items[j]);
  }
  return parts > 1 && propose(plan, all);
}

bool rerun_all(Arena *arena, const Outcome *outcome, Reruns *reruns, Error *error) {
  *reruns = (Reruns){0};
  if (!outcome->result.counters.warp_instructions) return true;
  Shares shares = shares_rank(&outcome->result);
  RerunPlan plan = {arena, outcome->point, outcome, reruns, shares.units->share >= SATURATED};
  propose_more_work(&plan);
  propose_units(&plan, &shares);
  if (shares_of_tma(outcome) >= SHARE_NEAR_PEAK / 2) propose_remedy(&plan, &tma_remedy, NULL);
  if (!plan.is_saturated) propose_stalls(&plan, &shares);
  if (!parallel_for_each(reruns->items, reruns->count, sizeof(Rerun), run, error)) return false;
  const Rerun *best = rerun_best(reruns);
  if (!best || best->gain >= LARGE_GAIN || !propose_combination(&plan)) return true;
  return run(arena, &reruns->items[reruns->count - 1], error);
}

const Rerun *rerun_best(const Reruns *reruns) {
  const Rerun *best = NULL;
  for (size_t i = 0; i < reruns->count; i++) {
    const Rerun *rerun = &reruns->items[i];
    if (rerun->status == STATUS_OK && !rerun->combined && (!best || rerun->gain > best->gain)) best = rerun;
  }
  return best;
}
