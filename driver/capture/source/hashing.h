// What the keys of the cache are made with. Each item has its length, so no two lists give the same bytes.
#pragma once
#include "driver/capture/binary/span.h"
#include "driver/process/command.h"
#include "sim/io/sha256.h"

static inline void hashing_begin(const Arena *arena, Sha256 *hash) {
  if (!sha256_begin(hash)) arena_fail(arena);
}

static inline void hashing_add(Sha256 *hash, Span bytes) {
  sha256_add(hash, &bytes.size, sizeof bytes.size);
  sha256_add(hash, bytes.bytes, bytes.size);
}

static inline void hashing_add_text(Sha256 *hash, const char *text) { hashing_add(hash, (Span){text, strlen(text)}); }

static inline void hashing_add_texts(Sha256 *hash, Texts texts) {
  sha256_add(hash, &(uint64_t){texts.count}, sizeof(uint64_t));
  for (size_t i = 0; i < texts.count; i++) hashing_add_text(hash, texts.items[i]);
}
