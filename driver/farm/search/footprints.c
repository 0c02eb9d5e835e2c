#include "driver/farm/search/footprints.h"

#include "analysis/table/groups.h"
#include "driver/job/space/lattice.h"
#include "sim/base/bits.h"
#include "sim/machine/occupancy.h"

typedef struct {
  uint32_t warps;
  uint32_t registers;
  uint32_t shared_bytes;
} BlockFootprint;

typedef struct BuildFootprint {
  bool is_refused;
  size_t count;
  BlockFootprint *blocks; // each that differs
} BuildFootprint;

static uint64_t key_of(const SpacePoint *point) {
  const Mix *mix = point->point.mix;
  uint64_t key = mix64(point->workload);
  for (size_t i = 0; i < mix->param_count; i++)
    key = mix64(key + value_hash(point_get(&point->point, (Binding){.kernel = &mix->params[i]}), i));
  return key;
}

typedef struct {
  const Point *point;
  VECTOR(BlockFootprint) blocks;
} Building;

// A trace's needs are known, and it may not be loaded.
static bool find_needs(Arena *arena, const Point *point, size_t index, Needs *needs, Error *error) {
  const Needs *known = point->mix->apps[index].needs;
  Program program;
  if (!known && !point_build_app(point, index, arena, &program, error)) return false;
  *needs = known ? *known : needs_of(arena, &program);
  return true;
}

static bool find_blocks(Arena *arena, void *context, Error *error) {
  Building *building = context;
  Map seen = {0};
  for (size_t i = 0; i < building->point->mix->app_count; i++) {
    Needs needs;
    if (!find_needs(arena, building->point, i, &needs, error)) return false;
    for (const LaunchShape *shape = needs.shapes; shape < needs.shapes + needs.shape_count; shape++) {
      BlockFootprint block = {shape->warps, shape->registers, shape->shared_bytes};
      uint64_t *times_seen =
          map_slot(arena, &seen, mix64(mix64(mix64(block.warps) + block.registers) + block.shared_bytes));
      if (++*times_seen == 1) *VECTOR_ADD(arena, building->blocks, 1) = block;
    }
  }
  return true;
}

static BuildFootprint build(Arena *arena, const Point *point) {
  Arena scratch = {0};
  Building building = {.point = point};
  Error why = {0};
  BuildFootprint footprint = {.is_refused = !arena_guard(&scratch, find_blocks, &building, &why)};
  if (why.out_of_memory) arena_fail(arena);
  footprint.count = building.blocks.count;
  footprint.blocks = arena_alloc(arena, footprint.count, sizeof *footprint.blocks);
  for (size_t i = 0; i < footprint.count; i++) footprint.blocks[i] = building.blocks.items[i];
  arena_free(&scratch);
  return footprint;
}

static bool fits(const BuildFootprint *footprint, const Machine *machine) {
  Error why;
  for (const BlockFootprint *block = footprint->blocks; block < footprint->blocks + footprint->count; block++)
    if (!occupancy_compute(machine, block->warps, block->registers, block->shared_bytes, &why).blocks) return false;
  return !footprint->is_refused;
}

bool footprints_fit(Footprints *footprints, const uint64_t *design, bool may_build) {
  const Space *space = footprints->space;
  Arena *arena = space->job->arena;
  for (uint32_t workload = 0; workload < space->inputs.workloads.count; workload++) {
    SpacePoint point;
    lattice_point(space, design, workload, &point);
    if (variants_are_needed(point.point.mix)) continue; // what its blocks need is known only once it is compiled
    uint64_t key = key_of(&point);
    uint64_t place = map_get(&footprints->places, key);
    if (!place && may_build) {
      BuildFootprint footprint = build(arena, &point.point);
      *VECTOR_ADD(arena, footprints->builds, 1) = footprint;
      place = *map_slot(arena, &footprints->places, key) = footprints->builds.count;
    }
    if (place && !fits(&footprints->builds.items[place - 1], &point.point.machine)) return false;
  }
  return true;
}
