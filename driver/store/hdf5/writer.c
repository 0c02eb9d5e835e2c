// HDF5 gives the same data other bytes if anything differs in the order or the size of the writes. So rows are gathered
// into blocks of a fixed size, each column's part of a block is one chunk, and no object carries a time.
// The layout is the one that h5py and both of xarray's engines read: the order of creation is tracked, each column
// hangs on a dimension scale, and words are enums that were committed before their first use.
#include "driver/store/hdf5/writer.h"

#include "driver/store/hdf5/texts.h"
#include "driver/store/hdf5/word_storage.h"
#include "sim/base/bits.h"
#include "sim/io/temporary.h"
#include "sim/io/unicode.h"
#include <endian.h>
#include <errno.h>
#include <hdf5_hl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { TRACKED = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED, MISSING_CODE = -1 };

typedef struct HdfColumn {
  hid_t dataset;
  hid_t type;             // in memory
  Words *words;           // whose codes it holds, or NULL
  size_t last_code;       // of the row before
  bool is_enum;           // or else its codes are plain integers
  const char *word_table; // the path of the table that has those words, or NULL
  bool is_text;
  VECTOR(uint32_t) checksums; // of each block of text
} HdfColumn;

static hid_t check(HdfFile *file, hid_t outcome) {
  file->ok &= outcome >= 0;
  return outcome;
}

static hid_t creation_list(hid_t kind) {
  hid_t list = H5Pcreate(kind);
  H5Pset_obj_track_times(list, false);
  H5Pset_attr_creation_order(list, TRACKED);
  if (kind == H5P_GROUP_CREATE || kind == H5P_FILE_CREATE) H5Pset_link_creation_order(list, TRACKED);
  return list;
}

void hdf_add_group(HdfFile *file, const char *path) {
  hid_t list = creation_list(H5P_GROUP_CREATE);
  hdf_release(check(file, H5Gcreate2(file->file, path, H5P_DEFAULT, list, H5P_DEFAULT)));
  hdf_release(list);
}

static HdfFile create(Arena *arena, const char *path, bool replaces) {
  hid_t access = hdf_access(), list = creation_list(H5P_FILE_CREATE);
  HdfFile file = {.arena = arena, .texts = arena_scratch(arena), .ok = true};
  file.file = check(&file, H5Fcreate(path, replaces ? H5F_ACC_TRUNC : H5F_ACC_EXCL, list, access));
  hdf_release(list);
  hdf_add_group(&file, "types");
  return file;
}

HdfFile hdf_create(Arena *arena, const char *path) { return create(arena, path, false); }

bool hdf_create_temporary(Arena *arena, HdfFile *file, Error *error) {
  char path[PATH_MAX];
  int descriptor = temporary_create(temporary_folder(), path);
  if (descriptor < 0) {
    error_format_system(error, temporary_folder(), "make a temporary file");
    error_append(error, "; set TMPDIR");
    return false;
  }
  close(descriptor);
  *file = create(arena, path, true);
  unlink(path);
  return true;
}

bool hdf_flush(HdfFile *file) {
  if (file->ok) check(file, H5Fflush(file->file, H5F_SCOPE_GLOBAL));
  return file->ok;
}

// The library crashes if it closes a file that it cannot write, so such a file stays open until the program ends.
bool hdf_close(HdfFile *file) {
  arena_free(&file->texts);
  if (hdf_flush(file)) check(file, H5Fclose(file->file));
  return file->ok;
}

// It releases the dataspace.
static void write_attribute(HdfFile *file, hid_t object, const char *name, hid_t type, hid_t space, const void *value) {
  hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
  check(file, H5Awrite(attribute, type, value));
  hdf_release(attribute);
  hdf_release(space);
}

static void write_checksums(HdfFile *file, hid_t object, const char *name, const uint32_t *checksums, hsize_t count) {
  write_attribute(file, object, name, H5T_NATIVE_UINT32, H5Screate_simple(1, &count, NULL), checksums);
}

void hdf_add_attributes(HdfFile *file, hid_t object, const HdfAttribute *attributes, size_t count) {
  VECTOR(uint32_t) checksums = {0};
  hid_t text_type = hdf_text_type();
  for (const HdfAttribute *attribute = attributes; attribute < attributes + count; attribute++) {
    const Value *value = &attribute->value;
    if (value->kind == VALUE_INTEGER)
      write_attribute(file, object, attribute->name, H5T_NATIVE_INT64, H5Screate(H5S_SCALAR), &value->integer);
    if (value->kind != VALUE_WORD) continue;
    const char *text = unicode_valid(file->arena, value->word);
    write_attribute(file, object, attribute->name, text_type, H5Screate(H5S_SCALAR), &text);
    *VECTOR_ADD(file->arena, checksums, 1) = texts_attribute_checksum(attribute->name, text);
  }
  write_checksums(file, object, ATTRIBUTE_CHECKSUMS, checksums.items, checksums.count);
  hdf_release(text_type);
}

void hdf_add_text(HdfFile *file, const char *path, const char *text) {
  hid_t type = hdf_text_type(), space = H5Screate(H5S_SCALAR), list = creation_list(H5P_DATASET_CREATE);
  hid_t dataset = H5Dcreate2(file->file, path, type, space, H5P_DEFAULT, list, H5P_DEFAULT);
  check(file, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text));
  write_checksums(file, dataset, VALUE_CHECKSUMS, &(uint32_t){texts_checksum(0, text)}, 1);
  hdf_release(dataset);
  hdf_release(list);
  hdf_release(space);
  hdf_release(type);
}

// What a column's enum and its table of words are called, such as points_arch.
static const char *shared_name(Arena *arena, const char *table, const Column *head) {
  const char *slash = strrchr(table, '/');
  return arena_printf(arena, "%s_%s", slash ? slash + 1 : table, head->name);
}

static hid_t commit_enum(HdfFile *file, const char *name, const Domain *domain) {
  hid_t type = H5Tenum_create(H5T_NATIVE_INT16), list = creation_list(H5P_DATATYPE_CREATE);
  if (!domain->is_complete) check(file, H5Tenum_insert(type, MISSING_WORD, &(int16_t){MISSING_CODE}));
  for (int16_t code = 0; code < (int16_t)domain->words->list.count; code++)
    check(file,
          H5Tenum_insert(type, word_storage_enum_name(file->arena, domain->words->list.items[code], code), &code));
  check(file,
        H5Tcommit2(file->file, arena_printf(file->arena, "types/%s", name), type, H5P_DEFAULT, list, H5P_DEFAULT));
  hdf_release(list);
  return type;
}

// Gives its path.
static const char *add_word_table(HdfFile *file, const char *name, const Words *words) {
  Table table = {.row_count = words->list.count};
  Column head = {"code", "", "what a column holds in place of the word", VALUE_INTEGER, .domain.is_complete = true};
  Cell *codes = table_add(file->arena, &table, head)->cells;
  Cell *texts = table_add(file->arena, &table, (Column){"word", "", "the whole word", .kind = VALUE_WORD})->cells;
  for (size_t code = 0; code < table.row_count; code++) {
    codes[code].integer = (int64_t)code;
    texts[code].word = words->list.items[code];
  }
  if (!H5Lexists(file->file, "words", H5P_DEFAULT)) hdf_add_group(file, "words");
  const char *path = arena_printf(file->arena, "/words/%s", name);
  hdf_add_table(file, path, &table);
  return path;
}

// A column that has no dataset yet.
static HdfColumn prepare_column(HdfFile *file, const char *table, const Column *head, Words *found, uint64_t rows) {
  if (head->kind != VALUE_WORD)
    return (HdfColumn){.type = H5Tcopy(head->kind == VALUE_REAL ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64)};
  const char *name = shared_name(file->arena, table, head);
  WordStorage storage = word_storage_choose(&head->domain, found->list.count, rows);
  if (storage == WORDS_AS_TEXT) return (HdfColumn){.type = hdf_text_type(), .is_text = true};
  HdfColumn column = {.is_enum = storage == WORDS_AS_ENUM};
  column.words = column.is_enum ? head->domain.words : found;
  column.type = column.is_enum ? commit_enum(file, name, &head->domain) : H5Tcopy(H5T_NATIVE_INT64);
  if (!column.is_enum || word_storage_has_long_word(column.words))
    column.word_table = add_word_table(file, name, column.words);
  return column;
}

static int64_t integer_fill(const Column *head) {
  return head->kind == VALUE_INTEGER && head->domain.has_negative ? INT64_MIN : MISSING_CODE;
}

// What stands for a missing value, or NULL if the column needs nothing for that. Plain codes always have one: a shard
// may hold the same column as text, which does not tell a merge whether a value can be missing.
static const void *fill_of(const Column *head, const HdfColumn *column, Cell *room) {
  static const int16_t no_code = MISSING_CODE;
  bool has_plain_codes = column->words && !column->is_enum;
  if (column->is_text || (head->domain.is_complete && !has_plain_codes)) return NULL;
  if (column->is_enum) return &no_code;
  *room = head->kind == VALUE_REAL ? (Cell){.real = NAN} : (Cell){.integer = integer_fill(head)};
  return room;
}

static Value word_if_any(const char *word) { return word ? value_of_word(word) : (Value){.kind = VALUE_MISSING}; }

static void describe(HdfFile *file, const Column *head, const HdfColumn *column, const void *fill) {
  if (fill) write_attribute(file, column->dataset, "_FillValue", column->type, H5Screate(H5S_SCALAR), fill);
  const HdfAttribute attributes[] = {{"unit", value_of_word(head->unit ? head->unit : "")},
                                     {"description", value_of_word(head->description ? head->description : "")},
                                     {"role", value_of_word(role_words[head->role])},
                                     {"origin", word_if_any(head->origin ? origin_words[head->origin] : NULL)},
                                     {"words", word_if_any(column->word_table)}};
  hdf_add_attributes(file, column->dataset, attributes, LENGTH(attributes));
}

static HdfColumn add_column(HdfFile *file, const char *table, const Column *head, Words *found, hsize_t rows) {
  HdfColumn column = prepare_column(file, table, head, found, rows);
  const void *fill = fill_of(head, &column, &(Cell){0});
  hid_t space = H5Screate_simple(1, &rows, NULL), list = creation_list(H5P_DATASET_CREATE);
  hsize_t chunk = min64(rows, RESULTS_BLOCK_ROWS);
  if (rows <= RESULTS_COMPACT_ROWS) {
    H5Pset_layout(list, H5D_COMPACT);
  } else if (!column.is_text) {
    H5Pset_chunk(list, 1, &chunk);
    H5Pset_shuffle(list);
    H5Pset_deflate(list, 1);
    H5Pset_fletcher32(list);
  }
  if (fill) H5Pset_fill_value(list, column.type, fill);
  const char *path = arena_printf(file->arena, "%s/%s", table, head->name);
  column.dataset = check(file, H5Dcreate2(file->file, path, column.type, space, H5P_DEFAULT, list, H5P_DEFAULT));
  describe(file, head, &column, fill);
  hdf_release(list);
  hdf_release(space);
  return column;
}

TableWriter hdf_begin_table(HdfFile *file, const char *path, const Schema *schema, Words *found, uint64_t rows,
                            Sha256 *hash) {
  TableWriter table = {.file = file, .schema = schema, .rows = rows, .hash = hash};
  table.columns = arena_alloc(file->arena, schema->column_count, sizeof(HdfColumn));
  table.block.row_count = min64(rows, RESULTS_BLOCK_ROWS);
  hdf_add_group(file, path);
  for (size_t i = 0; i < schema->column_count; i++) {
    const Column *head = &schema->columns[i];
    table.columns[i] = add_column(file, path, head, &found[i], rows);
    hid_t scale = table.columns[0].dataset;
    if (file->ok)
      check(file, i ? H5DSattach_scale(table.columns[i].dataset, scale, 0) : H5DSset_scale(scale, head->name));
    table_add(file->arena, &table.block, (Column){.kind = table.columns[i].words ? VALUE_INTEGER : head->kind});
    if (hash) sha256_add(hash, head->name, strlen(head->name) + 1);
  }
  return table;
}

static void checksum_texts(const TableWriter *table, HdfColumn *column, Cell *cells, size_t count) {
  uint32_t checksum = 0;
  for (size_t row = 0; row < count; row++) {
    if (!cells[row].word) cells[row].word = "";
    checksum = texts_checksum(checksum, cells[row].word);
  }
  *VECTOR_ADD(table->file->arena, column->checksums, 1) = checksum;
  if (table->written == table->rows)
    write_checksums(table->file, column->dataset, VALUE_CHECKSUMS, column->checksums.items, column->checksums.count);
}

static void write_block(TableWriter *table, size_t count) {
  for (size_t i = 0; i < table->schema->column_count && table->file->ok; i++) {
    HdfColumn *column = &table->columns[i];
    Cell *cells = table->block.columns[i].cells;
    int16_t codes[RESULTS_BLOCK_ROWS];
    if (column->is_text) checksum_texts(table, column, cells, count);
    for (size_t row = 0; table->block.columns[i].kind == VALUE_INTEGER && row < count; row++) {
      if (cells[row].integer == INT64_MIN) cells[row].integer = integer_fill(&table->schema->columns[i]);
      codes[row] = (int16_t)cells[row].integer;
    }
    void *values = column->is_enum ? (void *)codes : cells;
    table->file->ok &= hdf_transfer(column->dataset, column->type, table->written - count, count, values, true);
  }
  arena_free(&table->file->texts);
}

// A byte for the kind, which is 0 for a missing value; then 8 bytes, low byte first, or a word and a zero.
static void hash_row(const TableWriter *table, const Value *values, size_t row) {
  uint8_t bytes[9 * table->schema->column_count + 1], *end = bytes;
  for (size_t i = 0; i < table->schema->column_count; i++) {
    ValueKind kind = values[i].kind == VALUE_MISSING ? VALUE_MISSING : table->schema->columns[i].kind;
    *end++ = (uint8_t)kind;
    if (kind == VALUE_WORD) {
      sha256_add(table->hash, bytes, (size_t)(end - bytes));
      sha256_add(table->hash, values[i].word, strlen(values[i].word) + 1);
      end = bytes;
    } else if (kind != VALUE_MISSING) {
      uint64_t bits = htole64((uint64_t)table->block.columns[i].cells[row].integer);
      end = mempcpy(end, &bits, sizeof bits);
    }
  }
  sha256_add(table->hash, bytes, (size_t)(end - bytes));
}

// Most rows have the word of the row before.
static size_t code_of(Arena *arena, HdfColumn *column, const char *word) {
  const Words *words = column->words;
  if (column->last_code >= words->list.count || strcmp(words->list.items[column->last_code], word) != 0)
    column->last_code = words_add(arena, column->words, word);
  return column->last_code;
}

void hdf_add_row(TableWriter *table, const Value *values) {
  size_t row = table->written++ % RESULTS_BLOCK_ROWS;
  for (size_t i = 0; i < table->schema->column_count; i++) {
    Value value = values[i];
    if (value.kind == VALUE_WORD && table->columns[i].words) {
      value = value_of_integer((int64_t)code_of(table->file->arena, &table->columns[i], value.word));
    } else if (value.kind == VALUE_WORD) {
      value.word = arena_printf(&table->file->texts, "%s", unicode_valid(&table->file->texts, value.word));
    }
    column_set(&table->block.columns[i], row, value);
  }
  if (table->hash) hash_row(table, values, row);
  if (row + 1 == RESULTS_BLOCK_ROWS || table->written == table->rows) write_block(table, row + 1);
}

void hdf_add_table(HdfFile *file, const char *path, const Table *table) {
  Words *found = arena_alloc(file->arena, table->column_count, sizeof *found);
  TableWriter writer = hdf_begin_table(file, path, table, found, table->row_count, NULL);
  Value *values = arena_alloc(file->arena, table->column_count, sizeof *values);
  for (size_t row = 0; row < table->row_count; row++) {
    for (size_t i = 0; i < table->column_count; i++) values[i] = column_get(&table->columns[i], row);
    hdf_add_row(&writer, values);
  }
}
