// A recording is a decoder whose store goes to the file, as when a trace is packed. There is no trace to hash, so the
// workload's hash is that of the decoded form.
#include "sim/workload/emulator/recording_steps.h"

#include "sim/workload/packed/packed.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct Recording {
  Loader loader;
  Arena store_index;
  uint64_t hashed; // bytes of the file
};

Decoder *recording_decoder(Recording *recording, const Arena *guarded) {
  Loader *loader = &recording->loader;
  loader->own.escape = loader->scratch.escape = recording->store_index.escape = guarded->escape;
  return &loader->decoder;
}

static bool check_store(const Store *store, Error *error) {
  if (!store->failure) return true;
  error->disk_is_full = error_means_full_disk(store->failure);
  return error_set(error, "writing failed: %s", strerror(store->failure));
}

static bool guard(Recording *recording, GuardedWork *work, void *context, Error *error) {
  recording->loader.own.escape = NULL;
  return arena_guard(&recording->loader.own, work, context, error);
}

static bool leave_room_for_header(Arena *arena, void *context, Error *error) {
  static const PackedHeader room;
  Recording *recording = context;
  recording->hashed = store_append(&recording_decoder(recording, arena)->store, &room, sizeof room) + sizeof room;
  return sha256_begin(&recording->loader.hash) || error_memory(error);
}

Recording *recording_open(int file, Error *error) {
  Recording *recording = calloc(1, sizeof *recording);
  if (!recording) {
    (void)error_memory(error);
    return NULL;
  }
  Loader *loader = &recording->loader;
  loader->decoder = (Decoder){.arena = &loader->own,
                              .scratch = &loader->scratch,
                              .addresses = {.arena = &loader->own},
                              .store = {.arena = &loader->own, .index_arena = &recording->store_index, .file = file}};
  if (guard(recording, leave_room_for_header, recording, error)) return recording;
  recording_close(recording);
  return NULL;
}

typedef struct {
  Loader *loader;
  HostCopy copy;
} NewCopy;

static bool add_copy(Arena *arena, void *context, Error *error) {
  const NewCopy *added = context;
  (void)error;
  *VECTOR_ADD(arena, added->loader->copies, 1) = added->copy;
  return true;
}

bool recording_add_copy(Recording *recording, uint64_t address, uint64_t bytes, Error *error) {
  NewCopy added = {&recording->loader, {address, bytes}};
  if (!bytes) return true;
  if (!host_copy_is_valid(added.copy)) return error_set(error, "a copy ends beyond 2^%d", HOST_COPY_ADDRESS_BITS);
  return guard(recording, add_copy, &added, error);
}

size_t recording_launch_count(const Recording *recording) { return recording->loader.decoder.launches.count; }

static void hash_new_bytes(Recording *recording) {
  Store *store = &recording->loader.decoder.store;
  char part[1 << 14];
  store_flush(store);
  while (recording->hashed < store->written && !store->failure) {
    ssize_t count = pread(store->file, part, sizeof part, (off_t)recording->hashed);
    if (count <= 0) store->failure = count ? errno : EIO;
    if (count <= 0) return;
    sha256_add(&recording->loader.hash, part, (size_t)count);
    recording->hashed += (uint64_t)count;
  }
}

bool recording_end_launch(Recording *recording, Error *error) {
  Loader *loader = &recording->loader;
  Decoder *decoder = &loader->decoder;
  loader->error = error;
  if (!decoder_end_launch(decoder, error)) return false;
  hash_new_bytes(recording);
  sha256_add(&loader->hash, &decoder->launches.items[decoder->launches.count - 1], sizeof(StoredLaunch));
  return loader_complete_launch(loader) && check_store(&decoder->store, error);
}

static bool finish(Arena *arena, void *context, Error *error) {
  Recording *recording = context;
  Decoder *decoder = recording_decoder(recording, arena);
  char sha256[SHA256_HEX_SIZE];
  if (!decoder->launches.count) return error_set(error, "no launch was recorded");
  if (!sha256_so_far(&recording->loader.hash, sha256)) return error_memory(error);
  packed_finish(decoder, sha256);
  return check_store(&decoder->store, error);
}

bool recording_finish(Recording *recording, Error *error) { return guard(recording, finish, recording, error); }

void recording_close(Recording *recording) {
  if (!recording) return;
  sha256_end(&recording->loader.hash, NULL);
  arena_free(&recording->loader.scratch);
  arena_free(&recording->loader.own);
  arena_free(&recording->store_index);
  free(recording);
}
