// The copy has a stream for each warp, and stores its accesses, also where the original generates them.
//
// Coalescing. A programmer changes the layout of the data, or which thread takes which part. Either way the kernel
// touches the same useful bytes, and as often. So a scattered access is packed into some of its own lines, and the
// accesses that began in the same line take their turns at the others. If the kernel used all bytes of those lines,
// bit by bit, the copy still does. If it used one word of each, the copy leaves most of the lines alone.
#include "driver/explain/findings/mend.h"

#include "driver/explain/profile/cost.h"
#include "sim/base/map.h"
#include "sim/engine/sm/warp.h"
#include "sim/kernel/async_words.h"
#include <string.h>

enum { PASSES_SHIFT = 8, SECTOR_WORDS = SECTOR_BYTES / 4 };

typedef struct {
  Arena *arena;
  const Kernel *launch;
  Mend mend;
  const bool *chosen;
  VECTOR(uint32_t) accesses;
  VECTOR(Step) steps; // only if some are left out
  Map step_copies;    // 1 + where the copy of a stream's steps starts
  Map access_copies;  // 1 + where the copy of a stream's accesses starts
  Map packed_sectors; // by line and action: the sectors of the packed accesses that began there
  Map local_words;    // those of a thread that were left out
} Mender;

// One issue of an instruction that has an access.
typedef struct {
  const Instruction *instruction;
  uint32_t lanes;
  const uint32_t *words;
  uint32_t shift;
} Access;

static uint64_t length_of(Access access) {
  Class kind = access.instruction->kind;
  return class_has_access(kind) ? access_words(*access.words, access_stride(kind))
                                : async_word_count(kind, *access.words);
}

static uint32_t *copy_access(Mender *mender, Access access) {
  uint64_t length = length_of(access);
  return memcpy(VECTOR_ADD(mender->arena, mender->accesses, length), access.words, length * sizeof(uint32_t));
}

static uint32_t header_without_conflicts(Access access, uint32_t lines) {
  uint32_t passes = min32(access_wavefronts(*access.words), conflict_free_passes(access.instruction));
  return lines | passes << PASSES_SHIFT | access_region(*access.words) << ACCESS_REGION_SHIFT;
}

// Returns the first of `count` sectors, numbered through the access's lines, that no access before it has taken.
static uint64_t take_sectors(Mender *mender, Access access, uint32_t count) {
  Class kind = access.instruction->kind;
  uint64_t line = access_line_at(access.words, access_stride(kind), 0, access.shift);
  uint64_t *taken = map_slot(mender->arena, &mender->packed_sectors, mix64(line) + class_action(kind));
  *taken += count;
  return *taken - count;
}

static void pack_access(Mender *mender, Access access) {
  Class kind = access.instruction->kind;
  uint32_t count = packed_sectors(access.instruction, access.lanes);
  if (touched_sectors(access.instruction, access.words) <= count + 1 ||
      access_region(*access.words) == ACCESS_MIXED_REGIONS) {
    copy_access(mender, access);
    return;
  }
  uint32_t stride = access_stride(kind);
  uint32_t amount = class_action(kind) == ACTION_ATOMIC ? 1 : SECTOR_WORDS; // per sector, in a detail word
  uint32_t words[ACCESS_WORD_LIMIT] = {0};
  uint32_t lines = 0;
  uint64_t first = take_sectors(mender, access, count);
  for (uint64_t sector = first; sector < first + count; sector++) {
    if (sector == first || sector % LINE_SECTORS == 0) {
      uint32_t old = access.words[1 + sector / LINE_SECTORS % access_lines(*access.words) * stride];
      words[1 + lines++ * stride] = old >> ACCESS_LINE_SHIFT << ACCESS_LINE_SHIFT;
    }
    uint32_t *line = &words[1 + (lines - 1) * stride];
    line[0] |= 1U << sector % LINE_SECTORS;
    if (stride > 1) line[1] += amount << LINE_SECTORS;
  }
  words[0] = header_without_conflicts(access, lines);
  access.words = words;
  copy_access(mender, access);
}

static void note_local_words(Mender *mender, Access access) {
  for (uint32_t i = 0; i < access_lines(*access.words); i++)
    *map_slot(mender->arena, &mender->local_words,
              access_line_at(access.words, access_stride(access.instruction->kind), i, access.shift)) = 1;
}

static void mend_access(Mender *mender, Access access) {
  if (!mender->chosen[access.instruction - mender->launch->instructions])
    copy_access(mender, access);
  else if (mender->mend == MEND_BANKS)
    *copy_access(mender, access) = header_without_conflicts(access, 0);
  else if (mender->mend == MEND_COALESCING)
    pack_access(mender, access);
  else
    note_local_words(mender, access);
}

static void mend_accesses(Mender *mender, Stream stream, uint32_t block, uint32_t warp) {
  const Kernel *launch = mender->launch;
  const uint32_t *stored = launch->accesses ? launch->accesses + stream.accesses : NULL;
  uint32_t scratch[ACCESS_WORD_LIMIT];
  WarpDetails loops = {0};
  for (const Step *step = launch->steps + stream.steps; mender->accesses.count <= MEND_WORD_LIMIT; step++) {
    step = warp_follow_loops(&loops, step);
    if (step_lanes(*step) == STEP_END) return;
    Access access = {&launch->instructions[step_index(*step)], step_lanes(*step), stored, stream.shift};
    if (!class_has_access(access.instruction->kind) && !class_has_async_words(access.instruction->kind)) continue;
    if (stored)
      stored += length_of(access);
    else
      access.words = generator_access(launch->generator, access.instruction, block, warp, loops.trips, scratch);
    mend_access(mender, access);
  }
}

// Warps of a trace that shared their accesses still do, unless the mend depends on the lines.
static uint64_t accesses_of(Mender *mender, Stream stream, uint32_t block, uint32_t warp) {
  uint64_t start = mender->accesses.count;
  if (mender->launch->accesses && mender->mend != MEND_COALESCING) {
    uint64_t *copy = map_slot(mender->arena, &mender->access_copies, mix64(stream.steps) + stream.accesses);
    if (*copy) return *copy - 1;
    *copy = start + 1;
  }
  mend_accesses(mender, stream, block, warp);
  return start;
}

// A loop that has nothing left goes too.
static void copy_steps_but_chosen(Mender *mender, const Step *step) {
  size_t bodies[LOOP_DEPTH_LIMIT] = {0};
  for (uint32_t depth = 0; step_lanes(*step) != STEP_END; step++) {
    if (step_lanes(*step) == STEP_LOOP) {
      memcpy(VECTOR_ADD(mender->arena, mender->steps, 2), step++, 2 * sizeof(Step));
      bodies[depth++] = mender->steps.count;
    } else if (step_lanes(*step) == STEP_REPEAT) {
      uint32_t length = (uint32_t)(mender->steps.count - bodies[--depth]);
      if (length)
        *VECTOR_ADD(mender->arena, mender->steps, 1) = step_make(STEP_REPEAT, length);
      else
        mender->steps.count -= 2;
    } else if (!mender->chosen[step_index(*step)]) {
      *VECTOR_ADD(mender->arena, mender->steps, 1) = *step;
    }
  }
  *VECTOR_ADD(mender->arena, mender->steps, 1) = *step;
}

static uint64_t steps_of(Mender *mender, Stream stream) {
  if (mender->mend != MEND_SPILLS) return stream.steps;
  uint64_t *copy = map_slot(mender->arena, &mender->step_copies, stream.steps);
  if (!*copy) {
    *copy = mender->steps.count + 1;
    copy_steps_but_chosen(mender, mender->launch->steps + stream.steps);
  }
  return *copy - 1;
}

bool mend_launch(Arena *arena, const Kernel *launch, Mend mend, const bool *chosen, Kernel *mended) {
  if ((uint64_t)launch->blocks * launch->warps > MEND_WORD_LIMIT / (sizeof(Stream) / sizeof(uint32_t))) return false;
  Mender mender = {.arena = arena, .launch = launch, .mend = mend, .chosen = chosen};
  Stream *streams = arena_alloc(arena, (size_t)launch->blocks * launch->warps, sizeof *streams);
  for (uint32_t block = 0; block < launch->blocks; block++) {
    uint32_t shift;
    const Stream *originals = kernel_block(launch, block, &shift);
    for (uint32_t warp = 0; warp < launch->warps; warp++) {
      Stream stream = originals[warp];
      stream.shift += shift;
      streams[(size_t)block * launch->warps + warp] = (Stream){.steps = steps_of(&mender, stream),
                                                               .accesses = accesses_of(&mender, stream, block, warp),
                                                               .shift = stream.shift};
    }
  }
  if (mender.accesses.count > MEND_WORD_LIMIT) return false;
  *VECTOR_ADD(arena, mender.accesses, 1) = 0; // the engine looks ahead at a warp's next header
  *mended = *launch;
  mended->runs = NULL;
  mended->run_count = 0;
  mended->streams = streams;
  mended->uniform = false;
  mended->accesses = mender.accesses.items;
  mended->generator = NULL;
  mended->registers += (uint32_t)mender.local_words.count;
  if (mend == MEND_SPILLS) mended->steps = mender.steps.items;
  return true;
}
