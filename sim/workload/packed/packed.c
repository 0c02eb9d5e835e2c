// Steps, accesses, streams and runs are used where they lie in the file. Launches and instructions, which are few,
// are converted, and classes go by name; so these may change in the program without a new version of the file.
#include "sim/workload/packed/packed.h"

#include "sim/base/bits.h"
#include "sim/workload/packed/check.h"
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// What version 1 fixes. To change one of these, raise the version, and convert older files as they are opened.
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed files are little-endian");
static_assert(sizeof(PackedHeader) == 112 && sizeof(StoredInstruction) == 44, "the layout of version 1");
static_assert(sizeof(Stream) == 24 && sizeof(BlockRun) == 24, "the layout of version 1");
static_assert(STEP_INDEX_BITS == 24 && STEP_END == 66 && ACCESS_LINE_SHIFT == 4, "the words of version 1");
static_assert(REGISTER_COPY_GROUP == 15 && REGISTER_GENERAL == 22, "the registers of version 1");

// No text opens so, and a copy that changes line ends or drops the high bit spoils it.
static const char MAGIC[8] = {'\x89', 'W', 'F', 'P', '\r', '\n', '\x1a', '\n'};
enum { STORED_CLASS_LIMIT = 256, SURE_MAGIC_BYTES = 4 };

bool packed_recognise(const char *path) {
  char start[SURE_MAGIC_BYTES];
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool found = read(file, start, sizeof start) == sizeof start && !memcmp(start, MAGIC, sizeof start);
  close(file);
  return found;
}

// The header comes last, so the file is read once more for its checksum.
static int append_checksum(Store *store) {
  char part[1 << 16], checksum[SHA256_HEX_SIZE];
  Sha256 hash;
  ssize_t count = 1;
  if (!sha256_begin(&hash)) return ENOMEM;
  for (uint64_t done = 0; done < store->written && count > 0; done += (uint64_t)count)
    if ((count = pread(store->file, part, sizeof part, (off_t)done)) > 0) sha256_add(&hash, part, (size_t)count);
  int cause = count < 0 ? errno : EIO;
  sha256_end(&hash, checksum);
  if (count <= 0) return cause;
  store_append(store, checksum, PACKED_HASH_BYTES);
  store_flush(store);
  return store->failure;
}

void packed_finish(Decoder *decoder, const char *sha256) {
  Store *store = &decoder->store;
  PackedHeader header = {
      .version = PACKED_VERSION, .launch_bytes = sizeof(StoredLaunch), .launch_count = decoder->launches.count};
  const char *classes = "";
  for (size_t i = 0; i < CLASS_COUNT; i++) classes = arena_printf(decoder->arena, "%s%s ", classes, class_names[i]);
  memcpy(header.magic, MAGIC, sizeof MAGIC);
  memcpy(header.sha256, sha256, sizeof header.sha256);
  header.classes = store_append(store, classes, strlen(classes) + 1);
  header.launches = store_append(store, decoder->launches.items, decoder->launches.count * sizeof(StoredLaunch));
  store_flush(store);
  header.size = store->written + PACKED_HASH_BYTES;
  if (!store->failure && pwrite(store->file, &header, sizeof header, 0) != sizeof header) store->failure = errno;
  if (!store->failure) store->failure = append_checksum(store);
}

static bool map_file(Workload *workload, const char *path, Error *error) {
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  void *bytes = MAP_FAILED;
  if (file >= 0 && !fstat(file, &status)) bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
  int cause = errno;
  if (file >= 0) close(file);
  if (bytes == MAP_FAILED) return error_set(error, "cannot be mapped into memory: %s", strerror(cause));
  workload->mapped = bytes;
  workload->mapped_bytes = (size_t)status.st_size;
  return true;
}

static bool check_whole(const char *bytes, size_t size, Error *error) {
  const PackedHeader *header = (const PackedHeader *)bytes;
  if (size < sizeof *header + PACKED_HASH_BYTES) return error_set(error, "is cut off after %zu bytes", size);
  if (memcmp(header->magic, MAGIC, sizeof MAGIC) != 0) return error_set(error, "is damaged, as by a copy in text mode");
  if (header->version != PACKED_VERSION || header->launch_bytes > sizeof(StoredLaunch))
    return error_set(error,
                     "is damaged, or from a newer warpfarm: it has version %u of the packed format, and %d is read",
                     header->version, PACKED_VERSION);
  if (header->size != size)
    return error_set(error, "is cut off or damaged: it has %zu bytes, and should have %llu", size,
                     (unsigned long long)header->size);
  char checksum[SHA256_HEX_SIZE];
  Sha256 hash;
  if (!sha256_begin(&hash)) return error_memory(error);
  sha256_add(&hash, bytes, size - PACKED_HASH_BYTES);
  sha256_end(&hash, checksum);
  return !memcmp(checksum, bytes + size - PACKED_HASH_BYTES, PACKED_HASH_BYTES) ||
         error_set(error, "is damaged: its checksum is wrong");
}

// Returns how many there are, or 0 if one is unknown.
static size_t read_classes(const char *names, uint8_t classes[STORED_CLASS_LIMIT]) {
  size_t count = 0;
  for (size_t length; names[length = strcspn(names, " ")]; names += length + 1) {
    uint8_t kind = 0;
    while (kind < CLASS_COUNT && (strncmp(class_names[kind], names, length) != 0 || class_names[kind][length])) kind++;
    if (kind == CLASS_COUNT || count == STORED_CLASS_LIMIT) return 0;
    classes[count++] = kind;
  }
  return count;
}

static bool read_program(Workload *workload, Arena *scratch) {
  const PackedHeader *header = workload->mapped;
  uint8_t classes[STORED_CLASS_LIMIT];
  // The checksum gives the engine room to look ahead.
  Extent extent = {workload->mapped, workload->mapped_bytes - PACKED_HASH_BYTES, classes, 0};
  memcpy(workload->sha256, header->sha256, sizeof header->sha256);
  if (strspn(workload->sha256, "0123456789abcdef") != PACKED_HASH_BYTES || !check_text(&extent, header->classes) ||
      !header->launch_bytes || !header->launch_count || header->launch_count > LAUNCH_COUNT_LIMIT ||
      !check_piece(&extent, header->launches, header->launch_count, header->launch_bytes))
    return false;
  extent.class_count = read_classes(extent.bytes + header->classes, classes);
  StoredLaunch *launches = arena_alloc(scratch, header->launch_count, sizeof *launches);
  for (size_t i = 0; i < header->launch_count; i++) {
    memcpy(&launches[i], extent.bytes + header->launches + i * header->launch_bytes, header->launch_bytes);
    if (!check_launch(&extent, &launches[i])) return false;
  }
  workload->program = stored_program(&workload->arena, scratch, extent.bytes, launches, header->launch_count, classes);
  return check_program(&extent, &workload->program, scratch);
}

bool packed_open(Workload *workload, Arena *scratch, const char *path, Error *error) {
  if (!map_file(workload, path, error)) return error_locate(error, path, 0);
  if (check_whole(workload->mapped, workload->mapped_bytes, error) &&
      (read_program(workload, scratch) || error_set(error, "holds what this version of warpfarm never writes")))
    return true;
  if (!error->out_of_memory) error_append(error, "; pack the trace again");
  return error_locate(error, path, 0);
}
