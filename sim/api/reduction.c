#include "sim/api/reduction.h"

#include "sim/base/bits.h"
#include "sim/engine/plan/route.h"
#include <string.h>
#include <xxhash.h>

enum { KNOWN_LIMIT = 1 << 14 }; // after so many kernels, a reducer forgets them all

typedef struct KnownCode {
  SimulationKey key;
  bool is_refused;
  Needs needs;
} KnownCode;

// Words on their way into a hash. When they fill the buffer, their hash takes their place.
enum { DIGEST_WORDS = 512 };
typedef struct {
  size_t count;
  uint64_t words[DIGEST_WORDS];
} Digest;

static SimulationKey digest_key(const Digest *digest) {
  XXH128_hash_t hash = XXH3_128bits(digest->words, digest->count * sizeof *digest->words);
  return (SimulationKey){hash.low64, hash.high64};
}

static void digest_add(Digest *digest, uint64_t word) {
  if (digest->count == DIGEST_WORDS) {
    SimulationKey key = digest_key(digest);
    digest->words[0] = key.low;
    digest->words[1] = key.high;
    digest->count = 2;
  }
  digest->words[digest->count++] = word;
}

static void digest_add_bytes(Digest *digest, const void *bytes, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(bytes, size);
  digest_add(digest, hash.low64);
  digest_add(digest, hash.high64);
}

static void digest_add_text(Digest *digest, const char *text) { digest_add_bytes(digest, text, strlen(text)); }

// An application's program follows from its workload, its choice of launches, and the values of its kernel.
static SimulationKey key_of_code(const Point *point, const App *app) {
  const Workload *workload = app->workload;
  Digest digest;
  digest.count = 0;
  digest_add_text(&digest, workload->sha256);
  digest_add_text(&digest, workload->decoder);
  digest_add_text(&digest, workload->copies_sha256);
  digest_add_bytes(&digest, app->launches, app->launch_count * sizeof *app->launches);
  Value values[workload->param_count + 1];
  point_kernel_values(point, workload, values);
  for (size_t i = 0; i < workload->param_count; i++) {
    Value value = values[i].kind == VALUE_MISSING ? workload->params[i].fallback : values[i];
    digest_add(&digest, value.kind);
    if (value.kind == VALUE_WORD)
      digest_add_text(&digest, value.word);
    else
      digest_add(&digest, (uint64_t)value.integer); // or the bits of the real
  }
  return digest_key(&digest);
}

typedef struct {
  const Point *point;
  const Programs *built;
  Reducer *reducer;
  Arena scratch; // for kernels that are built only to be looked at
  Reduction *reduction;
} Reducing;

static KnownCode look_at_code(Reducing *reducing, size_t index, SimulationKey key) {
  Program program = reducing->built ? reducing->built->programs[index] : (Program){0};
  Error why = {0};
  if (!reducing->built && !point_build_app(reducing->point, index, &reducing->scratch, &program, &why)) {
    if (why.out_of_memory) arena_fail(&reducing->scratch);
    return (KnownCode){key, .is_refused = true};
  }
  return (KnownCode){key, .needs = needs_of(&reducing->reducer->arena, &program)};
}

static KnownCode find_code(Reducing *reducing, size_t index) {
  Reducer *reducer = reducing->reducer;
  const App *app = &reducing->point->mix->apps[index];
  SimulationKey key = key_of_code(reducing->point, app);
  if (app->needs) return (KnownCode){key, .needs = *app->needs};
  uint64_t place = map_get(&reducer->places, key.low);
  if (place && reducer->known.items[place - 1].key.high == key.high) return reducer->known.items[place - 1];
  KnownCode code = look_at_code(reducing, index, key);
  *VECTOR_ADD(&reducer->arena, reducer->known, 1) = code;
  *map_slot(&reducer->arena, &reducer->places, key.low) = reducer->known.count;
  return code;
}

static Traits traits_of_port(const Machine *machine, Port port) {
  static const Traits traits[PORT_COUNT] = {
      [UNIT_fp32] = IF_FP32,       [UNIT_int] = IF_INT,         [UNIT_imul] = IF_IMUL,        [UNIT_shift] = IF_SHIFT,
      [UNIT_compare] = IF_COMPARE, [UNIT_fp16] = IF_FP16,       [UNIT_fp64] = IF_FP64,        [UNIT_sfu] = IF_SFU,
      [UNIT_tensor] = IF_TENSOR,   [UNIT_uniform] = IF_UNIFORM, [UNIT_constant] = IF_CONSTANT};
  return traits[port] | traits[route_lender(machine, port)];
}

// The units that run these classes on this machine, and those whose lanes they borrow.
static Traits traits_of_units(const Machine *machine, uint64_t classes) {
  Traits traits = 0;
  for (uint64_t left = classes; left; left &= left - 1) {
    Class kind = (Class)lowest_bit(left);
    traits |=
        traits_of_port(machine, kind == CLASS_WGMMA ? route_wgmma(machine).pipe : route_class(machine, kind).port);
  }
  return traits;
}

static Traits traits_of_point(const Point *point, const KnownCode *codes) {
  const Machine *machine = &point->machine;
  Traits traits = 0;
  uint64_t classes = 0;
  for (size_t i = 0; i < point->mix->app_count; i++) {
    traits |= codes[i].needs.traits;
    classes |= codes[i].needs.classes;
  }
  if (point->mix->app_count > 1 || (traits & IF_STREAMS && machine->stream_overlap)) traits |= IF_OVERLAP;
  if (machine->extrapolate) traits |= IF_MEMORY | IF_WRITES | IF_ATOMICS; // it chooses its samples by their parameters
  if (machine->register_banks) traits |= IF_BANKS;
  if (machine->policy == POLICY_two_level) traits |= IF_TWO_LEVEL;
  return traits | traits_of_units(machine, classes);
}

static void add_parameters(Digest *digest, const Machine *machine, Traits traits) {
  digest_add(digest, traits);
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    if (param->traits && !(param->traits & traits)) continue;
    uint64_t bits;
    memcpy(&bits, (const char *)machine + param->offset, sizeof bits);
    digest_add(digest, bits);
  }
}

// Single blocks are dealt evenly, but those of block clusters may gather on a few SMs. Extrapolation counts in waves,
// however small the grid is.
static uint64_t most_blocks_per_sm(const Machine *machine, const App *app, const LaunchShape *shape) {
  uint64_t blocks = shape->blocks * (uint64_t)machine->grid_scale;
  if (machine->extrapolate) return UINT64_MAX;
  return shape->cluster_size > 1 ? blocks : divide_up(blocks, app_sms(app, machine));
}

// False if a block does not fit. Extrapolation looks at the L1 of every launch, even of one that never reaches it.
static bool add_residency(Digest *digest, const Machine *machine, const App *app, const Needs *needs) {
  Error why;
  for (const LaunchShape *shape = needs->shapes; shape < needs->shapes + needs->shape_count; shape++) {
    Occupancy fit = occupancy_compute(machine, shape->warps, shape->registers, shape->shared_bytes, &why);
    if (!fit.blocks) return false;
    digest_add(digest, min64(fit.blocks, most_blocks_per_sm(machine, app, shape)));
    if (shape->traits & IF_MEMORY || machine->extrapolate) digest_add(digest, fit.cache_kib);
  }
  return true;
}

static bool reduce(Arena *arena, void *context, Error *error) {
  (void)error;
  Reducing *reducing = context;
  const Point *point = reducing->point;
  KnownCode codes[APPLICATION_LIMIT];
  Digest digest;
  digest.count = 0;
  reducing->scratch = arena_scratch(arena);
  for (size_t i = 0; i < point->mix->app_count; i++) {
    const App *app = &point->mix->apps[i];
    codes[i] = find_code(reducing, i);
    digest_add(&digest, codes[i].key.low);
    digest_add(&digest, codes[i].key.high);
    digest_add(&digest, app->sms);
    if (codes[i].is_refused || !add_residency(&digest, &point->machine, app, &codes[i].needs)) return true;
  }
  add_parameters(&digest, &point->machine, traits_of_point(point, codes));
  *reducing->reduction = (Reduction){.runs = true, .key = digest_key(&digest)};
  return true;
}

bool point_reduce(const Point *point, const Programs *built, Reducer *reducer, Reduction *reduction, Error *error) {
  Reducing reducing = {.point = point, .built = built, .reducer = reducer, .reduction = reduction};
  *reduction = (Reduction){0};
  if (reducer->known.count >= KNOWN_LIMIT) reducer_free(reducer);
  bool ok = arena_guard(&reducer->arena, reduce, &reducing, error);
  arena_free(&reducing.scratch);
  if (!ok) reducer_free(reducer);
  return ok;
}

void reducer_free(Reducer *reducer) {
  arena_free(&reducer->arena);
  *reducer = (Reducer){0};
}
