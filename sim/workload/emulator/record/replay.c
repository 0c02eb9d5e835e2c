#include "sim/workload/emulator/record/replay.h"

#include "sim/workload/emulator/record/sites.h"
#include <string.h>

void replay_begin_launch(Run *run, Recorder *recorder) {
  const Launch *launch = run->launch;
  uint32_t reserved = min32(launch->static_shared_bytes, reserved_shared_bytes(run));
  LaunchHeader header = {.name = launch->name ? launch->name : run->function->name,
                         .source_file = run->function->source_file,
                         .warps = run->warps_per_block,
                         .registers = launch->registers,
                         .shared_bytes = launch->static_shared_bytes - reserved + launch->dynamic_shared_bytes,
                         .grid_blocks = launch->grid[0] * launch->grid[1] * launch->grid[2],
                         .cuda_stream = launch->cuda_stream,
                         .shared_base = SHARED_WINDOW,
                         .local_base = LOCAL_WINDOW,
                         .pc_step = INSTRUCTION_BYTES};
  decoder_begin_launch(recorder->decoder, &header);
  recorder->ops = arena_alloc(run->arena, run->function->listed.count + 1, sizeof *recorder->ops);
  recorder->shapes = arena_alloc(run->arena, SHAPE_COUNT, sizeof *recorder->shapes);
  run->recorder = recorder;
}

void replay_end_batch(Recorder *recorder) {
  recorder->batch++;
  recorder->file_bytes = 0;
}

static const uint32_t *take(const uint32_t *words, void *payload, size_t size) {
  memcpy(payload, words, size);
  return words + size / sizeof *words;
}

static bool add_operands(Decoder *decoder, uint32_t site, const TracedOperands *operands, Error *error) {
  bool is_barrier = decoder->launch.code.sites.items[site].instruction.kind == CLASS_BARRIER;
  return (is_barrier ? async_add_barrier : async_add_mbarrier)(decoder, site, operands, error);
}

static bool add_bulk_copy(Decoder *decoder, uint32_t site, uint32_t mask, LoggedCopy logged, Error *error) {
  TracedCopy copy = {.mask = mask,
                     .has_addresses = true,
                     .mbarrier = logged.mbarrier,
                     .bytes = logged.global.bytes,
                     .runs = &logged.global,
                     .run_count = logged.global.bytes != 0};
  return async_add_copy(decoder, site, &copy, error);
}

// Returns the next entry, or NULL on failure.
static const uint32_t *replay_entry(Run *run, const uint32_t *entry) {
  Recorder *recorder = run->recorder;
  Decoder *decoder = recorder->decoder;
  uint32_t mask = entry[0], index = entry[1] % (1 << LOG_INDEX_BITS);
  const uint32_t *next = entry + 2;
  if (!recorder->ops[index].site) sites_announce(run, index);
  uint32_t site = recorder->ops[index].site - 1;
  switch ((LogPayload)(entry[1] >> LOG_INDEX_BITS)) {
  case PAYLOAD_KNOWN_SHAPE: {
    uint64_t base = (uint64_t)next[1] << 32 | next[0];
    return decoder_add_shaped(decoder, site, mask, base, &recorder->shapes[next[2]]->shape, run->error) ? next + 3
                                                                                                        : NULL;
  }
  case PAYLOAD_ADDRESSES: {
    LaneShape shape = {.number = 0};
    next = take(next, shape.offsets, sizeof shape.offsets);
    return decoder_add_shaped(decoder, site, mask, 0, &shape, run->error) ? next : NULL;
  }
  case PAYLOAD_OPERANDS: {
    TracedOperands operands;
    next = take(next, &operands, sizeof operands);
    return add_operands(decoder, site, &operands, run->error) ? next : NULL;
  }
  case PAYLOAD_BULK_COPY: {
    LoggedCopy copy;
    next = take(next, &copy, sizeof copy);
    return add_bulk_copy(decoder, site, mask, copy, run->error) ? next : NULL;
  }
  default: {
    const Op *op = &run->function->ops[index];
    uint32_t open_groups = op->own_form == FORM_await_counter ? op->numbers[0] : 0;
    return decoder_add(decoder, site, mask, NULL, open_groups, run->error) ? next : NULL;
  }
  }
}

// Most entries need only be copied. Returns the first that was not.
static const uint32_t *replay_plain_entries(Recorder *recorder, const uint32_t *entry, const uint32_t *end) {
  size_t count = 0, room;
  TracedIssue *issues = decoder_room(recorder->decoder, &room);
  for (; count < room && entry < end && entry[1] < 1 << LOG_INDEX_BITS; entry += 2) {
    const RecordedOp *op = &recorder->ops[entry[1]];
    if (!op->is_plain) break;
    issues[count++] = (TracedIssue){entry[0], (op->site - 1) % SITE_LIMIT, 0};
  }
  decoder_fill_room(recorder->decoder, count);
  return entry;
}

static bool replay_warp(Run *run, Warp *warp) {
  for (size_t part = 0; part <= warp->log.spilled.count / 2; part++) {
    size_t count;
    const uint32_t *entry = log_part(warp, part, &count), *end = entry + count;
    while ((entry = replay_plain_entries(run->recorder, entry, end)) < end)
      if (!(entry = replay_entry(run, entry))) return false;
  }
  decoder_end_warp(run->recorder->decoder, warp->number);
  return true;
}

void replay_block(Run *run, Block *block) {
  bool ok = true;
  for (uint32_t i = 0; ok && i < run->warps_per_block; i++) ok = replay_warp(run, &block->warps[i]);
  if (ok && decoder_end_block(run->recorder->decoder, run->error)) return;
  error_append(run->error, ", in %.200s", run->recorder->decoder->launch.header.name);
  longjmp(run->on_fault, 1);
}
