// A packed trace: the store of its decoded form as a file, which is mapped and not read.
// docs/traces.md gives the layout. A file is trusted only after its checksum, and then every offset and index in it,
// have been checked, so no file can lead the engine astray.
#pragma once
#include "sim/workload/decode/loader.h"

enum { PACKED_VERSION = 1, PACKED_HASH_BYTES = SHA256_HEX_SIZE - 1 };

// At the start of the file, which ends with the SHA-256 of all before it.
typedef struct {
  char magic[8];
  uint32_t version, launch_bytes; // the second is the size of a StoredLaunch
  uint64_t size;                  // of the file
  uint64_t launches, launch_count;
  uint64_t classes;               // the names of the stored classes, in order, each followed by a blank
  char sha256[PACKED_HASH_BYTES]; // of the trace
} PackedHeader;

bool packed_recognise(const char *path);
// Completes the file of a decoder whose store began with room for the header. Failures are left in the store.
void packed_finish(Decoder *decoder, const char *sha256);
// The workload's arena, and `scratch`, need escapes.
bool packed_open(Workload *workload, Arena *scratch, const char *path, Error *error);
