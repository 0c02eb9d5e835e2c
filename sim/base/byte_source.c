// The thread fills a ring of chunks, and the reader empties it. Two semaphores count the full and the free ones, and
// nothing else is shared but the flag that ends the thread.
#include "sim/base/byte_source.h"

#include "sim/base/bits.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_COUNT = 4, CHUNK_BYTES = 1 << 18 };

typedef struct {
  size_t size;
  bool last, failed;
  char bytes[CHUNK_BYTES];
} Chunk;

typedef struct {
  ByteSource source;
  pthread_t thread;
  sem_t full, free;
  atomic_bool closing;
  Error error;
  const Chunk *current; // the reader's
  size_t taken, chunks_taken;
  Chunk chunks[CHUNK_COUNT];
} Ring;

static void wait_for(sem_t *semaphore) {
  while (sem_wait(semaphore)) continue; // a signal came
}

static void fill(Ring *ring, Chunk *chunk) {
  const ByteSource *source = &ring->source;
  size_t count;
  for (chunk->size = 0; chunk->size < CHUNK_BYTES; chunk->size += count) {
    chunk->failed =
        !source->read(source->context, chunk->bytes + chunk->size, CHUNK_BYTES - chunk->size, &count, &ring->error);
    if ((chunk->last = chunk->failed || !count)) return;
  }
}

static void *work_ahead(void *context) {
  Ring *ring = context;
  bool last = false;
  for (size_t i = 0; !last; i++) {
    wait_for(&ring->free);
    if (ring->closing) break;
    Chunk *chunk = &ring->chunks[i % CHUNK_COUNT];
    fill(ring, chunk);
    last = chunk->last;
    sem_post(&ring->full);
  }
  return NULL;
}

static bool read_ring(void *context, char *buffer, size_t size, size_t *count, Error *error) {
  Ring *ring = context;
  if (!ring->current || (ring->taken == ring->current->size && !ring->current->last)) {
    if (ring->current) sem_post(&ring->free);
    wait_for(&ring->full);
    ring->current = &ring->chunks[ring->chunks_taken++ % CHUNK_COUNT];
    ring->taken = 0;
  }
  *count = min64(size, ring->current->size - ring->taken);
  memcpy(buffer, ring->current->bytes + ring->taken, *count);
  ring->taken += *count;
  if (*count || !ring->current->failed) return true;
  *error = ring->error;
  return false;
}

static void free_ring(Ring *ring) {
  sem_destroy(&ring->full);
  sem_destroy(&ring->free);
  free(ring);
}

static void close_ring(void *context) {
  Ring *ring = context;
  ring->closing = true;
  sem_post(&ring->free);
  pthread_join(ring->thread, NULL);
  ring->source.close(ring->source.context);
  free_ring(ring);
}

void byte_source_read_ahead(ByteSource *source) {
  Ring *ring = calloc(1, sizeof *ring);
  if (!ring) return;
  ring->source = *source;
  sem_init(&ring->full, 0, 0);
  sem_init(&ring->free, 0, CHUNK_COUNT);
  if (pthread_create(&ring->thread, NULL, work_ahead, ring))
    free_ring(ring);
  else
    *source = (ByteSource){read_ring, close_ring, ring};
}
