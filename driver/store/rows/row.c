// A row is its status, its note, a section with a value for each column of /points, and a section with a value for each
// column of each part. Journals store this, so it is part of their format.
// A word is a text, and empty if it is missing. Any other value is one number, which is 0 if it is missing.
#include "driver/store/rows/row.h"

#include "sim/base/bits.h"
#include <math.h>
#include <string.h>

static uint64_t encode_number(ValueKind kind, Value value) {
  if (value.kind == VALUE_MISSING || (value.kind == VALUE_REAL && isnan(value.real))) return 0;
  if (kind == VALUE_INTEGER && value.integer == INT64_MIN) return 0; // a table cannot hold it either
  if (kind == VALUE_INTEGER) return (uint64_t)value.integer + (value.integer >= 0);
  uint64_t bits;
  double real = value.kind == VALUE_REAL ? value.real : value_as_real(value);
  memcpy(&bits, &real, sizeof bits);
  return __builtin_bswap64(bits) + 1; // a round number ends in zero bytes
}

void row_add_value(Bytes *bytes, ValueKind kind, Value value) {
  if (kind == VALUE_WORD)
    bytes_add_text(bytes, value.kind == VALUE_WORD ? value.word : "");
  else
    bytes_add_number(bytes, encode_number(kind, value));
}

Value row_next_value(ByteCursor *cursor, ValueKind kind) {
  if (kind == VALUE_WORD) {
    const char *word = cursor_text(cursor);
    return *word ? value_of_word(word) : (Value){.kind = VALUE_MISSING};
  }
  uint64_t code = cursor_number(cursor);
  if (!code) return (Value){.kind = VALUE_MISSING};
  if (kind == VALUE_INTEGER) return value_of_integer((int64_t)(code - 1 <= INT64_MAX ? code - 1 : code));
  double real;
  code = __builtin_bswap64(code - 1);
  memcpy(&real, &code, sizeof real);
  return value_of_real(real);
}

void row_decode(const Schema *schema, ByteCursor *cursor, Value *values) {
  for (size_t i = 0; i < schema->column_count; i++) values[i] = row_next_value(cursor, schema->columns[i].kind);
}

void row_add_integer(Bytes *bytes, uint64_t integer) {
  row_add_value(bytes, VALUE_INTEGER, value_of_integer((int64_t)integer));
}

size_t row_begin(Bytes *rows, Status status, const char *note) {
  bytes_add_number(rows, status);
  bytes_add_text(rows, note);
  return bytes_begin_section(rows);
}

EncodedRow row_next(ByteCursor *rows) {
  EncodedRow row = {.status = (Status)min64(cursor_number(rows), STATUS_FAILED)};
  row.note = cursor_text(rows);
  row.values = cursor_section(rows);
  row.parts = cursor_section(rows);
  return row;
}

void record_add(Bytes *records, RowRecord record) {
  bytes_add_number(records, record.range.first);
  bytes_add_number(records, record.range.count);
  size_t section = bytes_begin_section(records);
  bytes_add(records, record.rows.at, cursor_left(record.rows));
  bytes_end_section(records, section);
}

bool record_next(ByteCursor *records, RowRecord *record) {
  if (!cursor_left(*records)) return false;
  record->range.first = cursor_number(records);
  record->range.count = cursor_number(records);
  record->rows = cursor_section(records);
  return true;
}
