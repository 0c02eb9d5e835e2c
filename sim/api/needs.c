#include "sim/api/needs.h"

#include "sim/base/map.h"
#include <assert.h>
#include <string.h>
#include <xxhash.h>

static_assert(CLASS_COUNT <= 64, "Needs has a bit for each class");

// An asynchronous instruction may read shared memory, wait for L2, or stand in for any access.
enum { ASYNC_TRAITS = IF_ASYNC | IF_LDST | IF_SHARED | IF_MEMORY | IF_WRITES | IF_ATOMICS };

// Of an arithmetic class, these name the parameters that choose its unit. The machine adds the unit that is chosen.
static Traits traits_of_class(Class kind) {
  switch (kind) {
  case CLASS_NOP: return 0;
  case CLASS_FP32: return IF_FP32;
  case CLASS_INT: return IF_INT;
  case CLASS_IMUL: return IF_IMUL;
  case CLASS_IMUL_ADD: return IF_IMUL | IF_INT;
  case CLASS_SHIFT: return IF_SHIFT | IF_INT;
  case CLASS_COMPARE: return IF_COMPARE | IF_INT;
  case CLASS_UNIFORM: return IF_UNIFORM | IF_INT;
  case CLASS_FP16: return IF_FP16;
  case CLASS_FP64: return IF_FP64;
  case CLASS_SFU: return IF_SFU;
  case CLASS_CONVERT64: return IF_SFU | IF_FP64;
  case CLASS_TENSOR: return IF_TENSOR;
  case CLASS_TENSOR_FP64: return IF_TENSOR | IF_FP64;
  case CLASS_CONSTANT: return IF_CONSTANT | IF_LDST;
  case CLASS_BRANCH: return IF_BRANCH;
  case CLASS_BARRIER: return IF_BARRIER;
  case CLASS_SHUFFLE: return IF_LDST | IF_SHUFFLE;
  case CLASS_SHARED_LOAD:
  case CLASS_SHARED_STORE:
  case CLASS_SHARED_ATOMIC: return IF_LDST | IF_SHARED;
  case CLASS_GLOBAL_LOAD:
  case CLASS_LOCAL_LOAD: return IF_LDST | IF_MEMORY;
  case CLASS_GLOBAL_STORE:
  case CLASS_LOCAL_STORE: return IF_LDST | IF_MEMORY | IF_WRITES;
  case CLASS_GLOBAL_ATOMIC: return IF_LDST | IF_MEMORY | IF_WRITES | IF_ATOMICS;
  case CLASS_FENCE:
  case CLASS_BLOCK_FENCE:
  case CLASS_WARPGROUP_BARRIER:
  case CLASS_CLUSTER_ARRIVE:
  case CLASS_CLUSTER_WAIT:
  case CLASS_SET_REGISTERS:
  case CLASS_MBARRIER_INIT:
  case CLASS_MBARRIER_ARRIVE:
  case CLASS_MBARRIER_CHECK: return ASYNC_TRAITS;
  case CLASS_WGMMA: return ASYNC_TRAITS | IF_WGMMA | IF_TENSOR;
  case CLASS_BULK_LOAD:
  case CLASS_BULK_STORE: return ASYNC_TRAITS | IF_TMA;
  default: return ~(Traits)IF_NEVER; // a new class may depend on anything, until it has a line here
  }
}

static Traits traits_of_launch(const Kernel *kernel, uint64_t *classes) {
  Traits traits = kernel->cluster_size > 1 ? ASYNC_TRAITS : 0;
  for (uint32_t i = 0; i < kernel->instruction_count; i++) {
    const Instruction *instruction = &kernel->instructions[i];
    *classes |= UINT64_C(1) << instruction->kind;
    traits |= traits_of_class(instruction->kind);
    if (instruction->result.count && instruction->result.first < REGISTER_COPY_GROUP) traits |= IF_PREDICATE;
    if (instruction->flags & FLAG_REMOTE) traits |= ASYNC_TRAITS;
    if (instruction->code_line) traits |= IF_CODE;
  }
  return traits;
}

Needs needs_of(Arena *arena, const Program *program) {
  Needs needs = {.traits = program_has_several_streams(program) ? IF_STREAMS : 0};
  VECTOR(LaunchShape) shapes = {0};
  Map places = {0}; // by a shape's hash, 1 + its place among the shapes
  for (const Kernel *kernel = program->launches; kernel < program->launches + program->count; kernel++) {
    LaunchShape shape = {kernel->blocks,       kernel->warps,        kernel->registers,
                         kernel->shared_bytes, kernel->cluster_size, traits_of_launch(kernel, &needs.classes)};
    needs.traits |= shape.traits;
    uint64_t *place = program->count > 1 ? map_slot(arena, &places, XXH3_64bits(&shape, sizeof shape)) : &(uint64_t){0};
    if (shapes.items && *place && !memcmp(&shapes.items[*place - 1], &shape, sizeof shape)) continue;
    *VECTOR_ADD(arena, shapes, 1) = shape;
    *place = shapes.count;
  }
  needs.shapes = shapes.items;
  needs.shape_count = shapes.count;
  return needs;
}
