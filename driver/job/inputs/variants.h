// The variants that the points of a job need, and for each point the mix that has their captures in the place of its
// CUDA sources. The steps are
//
//     variants_note ...  [variant_make ...]  variants_open  variants_choose ...
//
// Only variant_make compiles or runs anything. Threads may share the last step, and the steps may repeat.
#pragma once
#include "driver/capture/source/variant.h"
#include "driver/job/inputs/inputs.h"
#include "sim/api/point.h"

enum { VARIANT_LIMIT = 20000 }; // each keeps a file mapped

// It starts zeroed.
typedef struct {
  VECTOR(Variant *) items;
  VECTOR(const char *) labels; // for each, such as "gemm (h100, TILE=16)"
  Words keys;                  // of the items
  VECTOR(struct VariantMix *) mixes;
  Map mix_numbers; // 1 + the index in `mixes`
} Variants;

// A point, and which of the inputs it has.
typedef struct {
  const Inputs *inputs;
  uint32_t workload;
  uint32_t arch;
  Point *point;
} PointPlace;

bool variants_are_needed(const Mix *mix); // whether it has a CUDA source
// Adds the variants of the point. `is_new` says whether no point before it had the same.
bool variants_note(Arena *arena, Variants *variants, PointPlace place, bool *is_new, Error *error);
// Opens those that the cache has.
bool variants_open(Arena *arena, Variants *variants, const Inputs *inputs, Error *error);
// What may mislead in those that are open.
void variants_add_warnings(Arena *arena, const Variants *variants, bool serialises_streams, Words *warnings);
void variants_close(Variants *variants);

typedef enum {
  VARIANTS_READY,  // the point can run; so can any without a CUDA source
  VARIANTS_FAILED, // one does not compile or run, so the point is infeasible
  VARIANTS_ABSENT  // one is not open
} VariantsState;

// Gives the point the mix with its captures. Unless it is ready, `why` says what is wrong.
VariantsState variants_choose(const Variants *variants, PointPlace place, Error *why);
