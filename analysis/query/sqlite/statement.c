// A connection lasts for one statement. It has no file, can attach none, and an authorizer refuses all but reading.
// Names reach SQLite only as quoted identifiers, and words only as values.
#include "analysis/query/sqlite/statement.h"

#include "analysis/query/sqlite/virtual_table.h"
#include "analysis/table/mean.h"
#include <string.h>

// SQLite aligns an aggregate's memory too loosely for a long double, so the mean is copied in and out.
static void geomean_step(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  Mean mean;
  void *kept = sqlite3_aggregate_context(context, sizeof mean);
  int type = sqlite3_value_numeric_type(values[0]);
  if (!kept) {
    sqlite3_result_error_nomem(context);
  } else if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
    memcpy(&mean, kept, sizeof mean);
    mean_add(&mean, sqlite3_value_double(values[0]));
    memcpy(kept, &mean, sizeof mean);
  } else if (type != SQLITE_NULL) {
    sqlite3_result_error(context, "geomean() takes numbers, not words", -1);
  }
}

static void geomean_end(sqlite3_context *context) {
  Mean mean = {0};
  const void *kept = sqlite3_aggregate_context(context, 0);
  if (kept) memcpy(&mean, kept, sizeof mean);
  sqlite3_result_double(context, mean_geometric(&mean)); // NaN becomes NULL
}

static void note_named(SqlStatement *statement, const char *name) {
  const Column *head = table_find(&statement->points->table, name);
  for (size_t i = 0; i < statement->named.count; i++)
    if (statement->named.items[i] == head) return;
  if (head) *VECTOR_ADD(statement->arena, statement->named, 1) = head;
}

static int authorize(void *statement, int action, const char *object, const char *column, const char *schema,
                     const char *view) {
  (void)schema, (void)view;
  if (action == SQLITE_READ && !strcmp(object, "points")) note_named(statement, column);
  if (action == SQLITE_PRAGMA)
    return sqlite3_stricmp(object, "table_info") && sqlite3_stricmp(object, "table_xinfo") ? SQLITE_DENY : SQLITE_OK;
  if (action == SQLITE_UPDATE && !strcmp(object, "sqlite_master")) return SQLITE_OK; // a virtual table declares itself
  bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION;
  return reads || action == SQLITE_RECURSIVE ? SQLITE_OK : SQLITE_DENY;
}

static bool refuse_writing(Error *error) {
  return error_set(error, "a result can only be read, so the SQL must be a SELECT");
}

static const char *text_after(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) ? NULL : text + strlen(start);
}

// The name of the first column that has this word in a row, or NULL.
static const char *find_word(const Sheet *points, const char *word) {
  for (const Column *head = points->table.columns; head < points->table.columns + points->table.column_count; head++)
    for (size_t row = 0; head->kind == VALUE_WORD && row < points->table.row_count; row++)
      if (column_holds(sheet_load(points, head), row, word)) return head->name;
  return NULL;
}

// The name in SQLite's message, or NULL. Newer versions put it in quotes, and add advice.
static const char *unknown_column(const SqlStatement *statement) {
  const char *name = text_after(sqlite3_errmsg(statement->database), "no such column: ");
  if (!name || *name != '"') return name;
  return arena_printf(statement->arena, "%.*s", (int)strcspn(name + 1, "\""), name + 1);
}

static void explain_column(const SqlStatement *statement, const char *name, Error *error) {
  const char *dot = strrchr(name, '.'), *bare = dot ? dot + 1 : name;
  const Sheet *points = statement->points;
  if (table_find(&points->table, bare)) return; // it stands in the wrong place
  const char *holder = find_word(points, name);
  if (holder)
    error_format(error, "unknown column '%s'; a word goes in quotes: %s = '%s'", name, holder, name);
  else
    sheet_require(points, bare, error);
}

static const char *explain_table(const SqlStatement *statement, const char *name) {
  if (!strcmp(name, "parts")) return "a job writes it with --parts or 'parts: true'";
  return statement->parts ? "the tables are points and parts" : "the table is points";
}

bool statement_fail(const SqlStatement *statement, Error *error) {
  int code = sqlite3_errcode(statement->database);
  const char *message = sqlite3_errmsg(statement->database);
  if (!sheet_check(statement->points, error)) return false;
  if (code == SQLITE_NOMEM) return error_memory(error);
  if (code == SQLITE_AUTH || strstr(message, "may not be modified")) return refuse_writing(error);
  error_format(error, "%s", message);
  const char *column = unknown_column(statement);
  if (column) explain_column(statement, column, error);
  const char *table = text_after(message, "no such table: ");
  if (table) error_append(error, "; %s", explain_table(statement, table));
  if (strstr(message, "near \"&\"") || strstr(message, "token: \"!\""))
    error_append(error, "; SQL has AND, OR and NOT");
  return false;
}

// SQLite takes "text" for a word where no column has that name. That suits a shell's quotes, but not a mistyped column.
static bool check_double_quotes(const SqlStatement *statement, const char *text, Error *error) {
  sqlite3_stmt *trial = NULL;
  sqlite3_db_config(statement->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  sqlite3_prepare_v2(statement->database, text, -1, &trial, NULL);
  const char *name = unknown_column(statement);
  bool is_typo = name && !statement_fail(statement, error) && strstr(error->message, "did you mean");
  sqlite3_finalize(trial);
  sqlite3_db_config(statement->database, SQLITE_DBCONFIG_DQS_DML, 1, NULL);
  return !is_typo;
}

static bool open_database(SqlStatement *statement, Error *error) {
  if (sqlite3_open_v2(":memory:", &statement->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
    return statement_fail(statement, error);
  sqlite3 *database = statement->database;
  if (sqlite3_create_function(database, "geomean", 1, SQLITE_UTF8, NULL, NULL, geomean_step, geomean_end) ||
      virtual_table_add(database, "points", statement->points) ||
      (statement->parts && virtual_table_add(database, "parts", statement->parts)) ||
      sqlite3_exec(database, "PRAGMA cache_size = -131072; PRAGMA query_only = 1", NULL, NULL, NULL))
    return statement_fail(statement, error);
  sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
  sqlite3_set_authorizer(database, authorize, statement);
  return true;
}

static bool prepare(SqlStatement *statement, const char *text, Error *error) {
  const char *rest;
  if (sqlite3_prepare_v2(statement->database, text, -1, &statement->prepared, &rest))
    return statement_fail(statement, error);
  if (!statement->prepared) return error_set(error, "the SQL is empty; try 'SELECT * FROM points LIMIT 5'");
  if (!sqlite3_stmt_readonly(statement->prepared) || !sqlite3_column_count(statement->prepared))
    return refuse_writing(error);
  sqlite3_stmt *another = NULL;
  bool is_alone = !sqlite3_prepare_v2(statement->database, rest, -1, &another, NULL) && !another;
  sqlite3_finalize(another);
  return is_alone || error_set(error, "give one SQL statement, with nothing after its ';'");
}

bool statement_open(SqlStatement *statement, const Sheet *points, const Sheet *parts, const char *text, Error *error) {
  *statement = (SqlStatement){.arena = points->arena, .points = points, .parts = parts};
  if (points->table.row_count >= UINT32_MAX) return error_set(error, "the table has too many rows");
  return open_database(statement, error) && check_double_quotes(statement, text, error) &&
         prepare(statement, text, error);
}

void statement_close(SqlStatement *statement) {
  sqlite3_finalize(statement->prepared);
  sqlite3_close(statement->database);
}

Value statement_value(const SqlStatement *statement, size_t column) {
  int type = sqlite3_column_type(statement->prepared, (int)column);
  if (type == SQLITE_NULL) return (Value){.kind = VALUE_MISSING};
  if (type == SQLITE_INTEGER) return value_of_integer(sqlite3_column_int64(statement->prepared, (int)column));
  if (type == SQLITE_FLOAT) return value_of_real(sqlite3_column_double(statement->prepared, (int)column));
  const char *text = (const char *)sqlite3_column_text(statement->prepared, (int)column);
  return value_of_word(text ? text : "");
}
