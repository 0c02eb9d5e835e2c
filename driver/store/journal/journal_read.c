// Finds what runs have left in a journal's folder, and reads it back.
// A file opens with one line that says whose rows it has. Frames follow, each with one record (row.c). A file counts up
// to its first frame that is cut off or damaged, and not at all if its line is; those points are simply run again.
// Memory holds only where each record is, and rows are read back a record at a time.
#include "driver/store/journal/journal_file.h"

#include "sim/base/bits.h"
#include "sim/io/text.h"
#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  int version;
  char job_sha256[SHA256_HEX_SIZE];
  char model_sha256[SHA256_HEX_SIZE];
  uint64_t rows;
  uint64_t tag;
} JournalHeader;

bool journal_fail(const Journal *journal, const char *action, Error *error) {
  return error_system(error, journal->folder ? journal->folder : "a temporary file", action);
}

const char *journal_manifest_path(const Journal *journal, uint64_t tag) {
  return arena_printf(journal->arena, "%s/run-" JOURNAL_TAG ".manifest", journal->folder, tag);
}

void journal_index(Journal *journal, Range range, uint64_t offset) {
  uint64_t place = (uint64_t)(journal->files.count - 1) << JOURNAL_OFFSET_BITS | offset;
  *VECTOR_ADD(journal->arena, journal->entries, 1) =
      (JournalEntry){(uint32_t)range.first, (uint32_t)range.count, place};
  journal->is_sorted = false;
}

static uint64_t size_of(FILE *file) {
  struct stat status;
  return fstat(fileno(file), &status) ? 0 : (uint64_t)status.st_size;
}

// Reads the frame at the file's position into the buffer. It holds at most `limit` bytes.
static bool read_frame(FILE *file, uint64_t limit, Bytes *buffer) {
  Frame frame;
  if (fread(&frame, sizeof frame, 1, file) != 1 || !frame.size || le64toh(frame.size) > min64(limit, INT32_MAX))
    return false;
  buffer->size = 0;
  uint8_t *room = bytes_extend(buffer, le64toh(frame.size));
  return room && fread(room, buffer->size, 1, file) == 1 &&
         bytes_checksum(bytes_cursor(buffer)) == le64toh(frame.checksum);
}

static bool read_record(Journal *journal, FILE *file, uint64_t limit, RowRecord *record) {
  if (!read_frame(file, limit, &journal->buffer)) return false;
  ByteCursor cursor = bytes_cursor(&journal->buffer);
  return record_next(&cursor, record) && record->range.first < journal->rows &&
         record->range.count <= min64(journal->rows - record->range.first, cursor_left(record->rows));
}

// The line ends with a checksum of what stands before it. Of another version, only that number is read.
static bool read_header(FILE *file, JournalHeader *header) {
  char line[256], *rest = line + strlen(JOURNAL_START);
  int used = 0;
  *header = (JournalHeader){0};
  if (!fgets(line, sizeof line, file) || strncmp(line, JOURNAL_START, strlen(JOURNAL_START)) != 0) return false;
  header->version = (int)min64(strtoull(rest, &rest, 10), INT32_MAX);
  if (header->version != JOURNAL_VERSION) return header->version > 0 && *rest == ' ';
  if (sscanf(rest, "%64s %64s%n", header->job_sha256, header->model_sha256, &used) != 2) return false;
  header->rows = strtoull(rest + used, &rest, 10);
  if (header->rows > SPACE_LIMIT) return false;
  header->tag = strtoull(rest, &rest, 16);
  uint64_t checksum = bytes_checksum((ByteCursor){(const uint8_t *)line, (const uint8_t *)rest});
  return strtoull(rest, &rest, 16) == checksum && *rest == '\n';
}

// If the manifest's file is lost, what the line says is all that is known, and there are no columns.
static Manifest *manifest_of(Journal *journal, const JournalHeader *header) {
  Arena *arena = journal->arena;
  Manifest *manifest = arena_alloc(arena, 1, sizeof *manifest);
  *manifest = (Manifest){.warpfarm_version = "",
                         .model_sha256 = arena_printf(arena, "%s", header->model_sha256),
                         .job_sha256 = arena_printf(arena, "%s", header->job_sha256),
                         .job = "",
                         .shard = shard_whole(header->rows)};
  const char *path = journal_manifest_path(journal, header->tag);
  FILE *file = path_is_special(path) ? NULL : fopen(path, "rbe");
  if (file && read_frame(file, size_of(file), &journal->buffer)) {
    size_t size = journal->buffer.size;
    const uint8_t *kept = memcpy(arena_alloc(arena, size, 1), journal->buffer.data, size);
    *manifest = manifest_decode(arena, (ByteCursor){kept, kept + size});
  }
  if (file) fclose(file);
  return manifest;
}

static bool check_header(Journal *journal, const JournalHeader *header, Error *error) {
  if (header->version > JOURNAL_VERSION)
    return error_at(error, journal->folder, 0, "has format version %d; this warpfarm reads up to version %d",
                    header->version, JOURNAL_VERSION);
  if (header->version < JOURNAL_VERSION)
    return error_at(error, journal->folder, 0,
                    "has format version %d, from before warpfarm 0.2; only the warpfarm that began it can read it",
                    header->version);
  if (!journal->manifest) {
    journal->manifest = manifest_of(journal, header);
    journal->tag = header->tag;
    journal->rows = header->rows;
  }
  if (header->tag == journal->tag && !strcmp(header->job_sha256, journal->manifest->job_sha256) &&
      !strcmp(header->model_sha256, journal->manifest->model_sha256))
    return true;
  error_format(error, "%s: holds the unfinished rows of ", journal->folder);
  manifest_append_difference(journal->arena, manifest_of(journal, header), journal->manifest, error);
  return false;
}

static bool read_file(Journal *journal, const char *name, bool index, Error *error) {
  const char *path = arena_printf(journal->arena, "%s/%s", journal->folder, name);
  if (!path_refuse_special(path, error)) return false;
  FILE *file = fopen(path, "rbe");
  if (!file) return errno == ENOENT || journal_fail(journal, "read its files", error);
  JournalHeader header;
  bool whole = read_header(file, &header), ok = !whole || check_header(journal, &header, error);
  if (whole && ok && index) {
    RowRecord record;
    *VECTOR_ADD(journal->arena, journal->files, 1) = path;
    for (uint64_t offset = (uint64_t)ftello(file), size = size_of(file); read_record(journal, file, size, &record);
         offset += sizeof(Frame) + journal->buffer.size)
      journal_index(journal, record.range, offset);
  }
  fclose(file);
  return ok && (!journal->buffer.failed || error_memory(error));
}

static bool read_folder(Journal *journal, bool index, Error *error) {
  DIR *listing = journal->folder ? opendir(journal->folder) : NULL;
  if (!listing) return !journal->folder || errno == ENOENT || journal_fail(journal, "open the journal", error);
  bool ok = true;
  for (const struct dirent *entry; ok && (entry = readdir(listing));)
    if (!fnmatch("run-*.rows", entry->d_name, 0)) ok = read_file(journal, entry->d_name, index, error);
  closedir(listing);
  return ok;
}

bool journal_check_alone(Journal *journal, Error *error) { return read_folder(journal, false, error); }

bool journal_open(Arena *arena, const char *folder, const Manifest *manifest, Journal *journal, Error *error) {
  *journal = (Journal){arena, folder, manifest, .tag = manifest_tag(manifest), .rows = shard_rows(manifest->shard)};
  return read_folder(journal, true, error);
}

bool journal_inspect(Arena *arena, const char *folder, Journal *journal, Error *error) {
  *journal = (Journal){.arena = arena, .folder = folder};
  if (!read_folder(journal, true, error)) return false;
  if (!journal->manifest) return error_at(error, folder, 0, "has no rows yet");
  return journal->manifest->points.column_count ||
         error_at(error, folder, 0, "the description of its columns is lost; resuming the run writes it again");
}

static int compare_entries(const void *first, const void *second) {
  const JournalEntry *a = first, *b = second;
  return (a->first > b->first) - (a->first < b->first);
}

static void sort_entries(Journal *journal) {
  if (journal->entries.count && !journal->is_sorted)
    qsort(journal->entries.items, journal->entries.count, sizeof(JournalEntry), compare_entries);
  journal->is_sorted = true;
}

size_t journal_gaps(Journal *journal, uint64_t end, Arena *arena, Range **gaps) {
  VECTOR(Range) found = {0};
  uint64_t next = 0;
  sort_entries(journal);
  for (size_t i = 0; i <= journal->entries.count && next < end; i++) {
    JournalEntry entry =
        i < journal->entries.count ? journal->entries.items[i] : (JournalEntry){.first = (uint32_t)journal->rows};
    if (entry.first > next) *VECTOR_ADD(arena, found, 1) = (Range){next, min64(entry.first, end) - next};
    next = max64(next, entry.first + entry.count);
  }
  *gaps = found.items;
  return found.count;
}

uint64_t journal_count(Journal *journal) {
  Arena arena = arena_scratch(journal->arena);
  Range *gaps;
  uint64_t count = journal->rows;
  for (size_t i = journal_gaps(journal, journal->rows, &arena, &gaps); i--;) count -= gaps[i].count;
  arena_free(&arena);
  return count;
}

// There may be more files than a process can have open.
static FILE *file_at(Journal *journal, size_t index) {
  if (journal->own && index + 1 == journal->files.count) return journal->own;
  if (journal->earlier && journal->earlier_index == index) return journal->earlier;
  if (journal->earlier) fclose(journal->earlier);
  journal->earlier_index = index;
  return journal->earlier = fopen(journal->files.items[index], "rbe");
}

static bool read_entry(Journal *journal, const JournalEntry *entry, RowRecord *record, Error *error) {
  size_t index = entry->place >> JOURNAL_OFFSET_BITS;
  off_t offset = (off_t)(entry->place & ((UINT64_C(1) << JOURNAL_OFFSET_BITS) - 1));
  FILE *file = file_at(journal, index);
  if (!file) return journal_fail(journal, "read its files", error);
  if (fseeko(file, offset, SEEK_SET) || !read_record(journal, file, INT32_MAX, record))
    return journal->buffer.failed ? error_memory(error) : error_set(error, "the journal changed while it was in use");
  return true;
}

bool journal_walk_range(Journal *journal, Range range, RowVisit visit, void *context, Error *error) {
  uint64_t next = range.first;
  uint64_t end = range.first + range.count;
  sort_entries(journal);
  for (size_t i = 0; i < journal->entries.count && journal->entries.items[i].first < end; i++) {
    const JournalEntry *entry = &journal->entries.items[i];
    RowRecord record;
    if (entry->first + entry->count <= next) continue;
    if (!read_entry(journal, entry, &record, error)) return false;
    for (uint64_t number = entry->first; number < min64(entry->first + entry->count, end); number++) {
      EncodedRow row = row_next(&record.rows);
      if (number >= next && !visit(context, number, row, error)) return false;
    }
    next = max64(next, entry->first + entry->count);
  }
  // More rows may follow in this run's file.
  return !journal->own || !fseeko(journal->own, 0, SEEK_END) || journal_fail(journal, "write", error);
}

bool journal_walk(Journal *journal, RowVisit visit, void *context, Error *error) {
  return journal_walk_range(journal, (Range){0, journal->rows}, visit, context, error);
}

typedef struct {
  Arena *arena;
  Table *table;
  size_t row;
} TableFilling;

// A row's words last only until the next record is read.
static const char *lasting_word(Arena *arena, Words *words, const char *word) {
  if (!words) return arena_printf(arena, "%s", word);
  size_t code = words_add(arena, words, word);
  return words->list.items[code];
}

static bool fill_row(void *context, uint64_t number, EncodedRow row, Error *error) {
  (void)number, (void)error;
  TableFilling *filling = context;
  for (size_t i = 0; i < filling->table->column_count; i++) {
    Column *column = &filling->table->columns[i];
    Value value = row_next_value(&row.values, column->kind);
    if (value.kind == VALUE_WORD) value.word = lasting_word(filling->arena, column->domain.words, value.word);
    column_set(column, filling->row, value);
  }
  filling->row++;
  return true;
}

bool journal_read_table(Journal *journal, Table *points, Error *error) {
  *points = table_of_schema(journal->arena, &journal->manifest->points, journal_count(journal));
  return journal_walk(journal, fill_row, &(TableFilling){.arena = journal->arena, .table = points}, error);
}
