// Names what changed between two runs, so that a user who is refused knows what to put back.
// It knows no key of a job and no parameter: it compares the two resolved jobs as trees, and the tables of /provenance
// cell by cell, where rows pair by the name in their second column.
#include "driver/store/rows/manifest.h"

#include "driver/store/rows/points_share.h"
#include "sim/base/bits.h"
#include <inttypes.h>
#include <string.h>

enum { NAMED_LIMIT = 4, SHOWN_BYTES = 70, SHOWN_HASH = 12 };

typedef struct {
  Arena *arena;
  Error *text;
  size_t count;
} Differences;

// Starts the next difference, and says whether it is still to be spelled out.
static bool next_difference(Differences *differences) {
  if (differences->count++ < NAMED_LIMIT) error_append(differences->text, differences->count == 1 ? ": " : ", ");
  return differences->count <= NAMED_LIMIT;
}

static void append_node(const Node *node, Error *shown) {
  if (node->kind == NODE_TEXT) {
    error_append(shown, "%.*s", 2 * SHOWN_BYTES, node->text);
    return;
  }
  error_append(shown, node->kind == NODE_MAP ? "{" : "[");
  for (size_t i = 0; i < node->count && strlen(shown->message) <= SHOWN_BYTES; i++) {
    if (i) error_append(shown, ", ");
    if (node->kind == NODE_MAP) error_append(shown, "%s: ", node->items[i].key);
    append_node(&node->items[i], shown);
  }
  error_append(shown, node->kind == NODE_MAP ? "}" : "]");
}

static const char *node_text(Arena *arena, const Node *node) {
  Error shown = {0};
  if (!node) return "not given";
  append_node(node, &shown);
  int length = (int)min64(strcspn(shown.message, "\n"), SHOWN_BYTES);
  while ((shown.message[length] & 0xc0) == 0x80) length--; // inside a character
  return arena_printf(arena, "%.*s%s", length, shown.message, shown.message[length] ? "..." : "");
}

static void compare_nodes(Differences *differences, const char *path, const Node *old, const Node *new);

static void compare_maps(Differences *differences, const char *path, const Node *old, const Node *new) {
  size_t before = differences->count;
  bool same_order = old->count == new->count;
  for (size_t i = 0; i < old->count + new->count; i++) {
    const char *key = i < old->count ? old->items[i].key : new->items[i - old->count].key;
    if (same_order && i < old->count) same_order = !strcmp(key, new->items[i].key);
    if (i < old->count || !document_find(old, key))
      compare_nodes(differences, arena_printf(differences->arena, "%s%s%s", path, *path ? "." : "", key),
                    document_find(old, key), document_find(new, key));
  }
  if (differences->count == before && !same_order && next_difference(differences))
    error_append(differences->text, "%s is in another order", path);
}

// The entries of these lists are records. Any other list is the values of an axis, and is shown whole.
static bool holds_maps(const Node *node) {
  return node->kind == NODE_LIST && node->count && node->items[0].kind == NODE_MAP;
}

static bool same_texts(const Node *old, const Node *new) {
  if (old->kind != new->kind || (old->kind != NODE_TEXT && old->count != new->count)) return false;
  if (old->kind == NODE_TEXT) return !strcmp(old->text, new->text);
  for (size_t i = 0; i < old->count; i++)
    if ((old->kind == NODE_MAP && strcmp(old->items[i].key, new->items[i].key) != 0) ||
        !same_texts(&old->items[i], &new->items[i]))
      return false;
  return true;
}

// Either may be NULL. A mapping that is not there counts as an empty one.
static void compare_nodes(Differences *differences, const char *path, const Node *old, const Node *new) {
  static const Node empty = {.kind = NODE_MAP};
  bool has_both = old != NULL && new != NULL;
  bool are_records = has_both && holds_maps(old) && holds_maps(new);
  if (has_both && same_texts(old, new)) return;
  if ((!old || old->kind == NODE_MAP) && (!new || new->kind == NODE_MAP)) {
    compare_maps(differences, path, old ? old : &empty, new ? new : &empty);
  } else if (are_records && old->count != new->count) {
    if (next_difference(differences))
      error_append(differences->text, "'%s' had %zu and now has %zu", path, old->count, new->count);
  } else if (are_records) {
    for (size_t i = 0; i < old->count; i++)
      if (!same_texts(&old->items[i], &new->items[i]))
        compare_nodes(differences, arena_printf(differences->arena, "%s[%zu]", path, i + 1), &old->items[i],
                      &new->items[i]);
  } else if (next_difference(differences)) {
    error_append(differences->text, "%s was %s and is now %s", path, node_text(differences->arena, old),
                 node_text(differences->arena, new));
  }
}

enum { NAME_COLUMN = 1 };

static void compare_rows(Differences *differences, const Table *old, size_t old_row, const Table *new, size_t new_row) {
  const Column *names = &new->columns[NAME_COLUMN];
  if (!table_word(old, "sha256", old_row) != !table_word(new, "sha256", new_row)) return; // a shard has not read it
  for (const Column *column = names + 1; column < new->columns + new->column_count; column++) {
    const Column *before = table_find(old, column->name);
    bool is_hash = !strcmp(column->name, "sha256") || !strcmp(column->name, "copies_sha256");
    if (!before || !(column->role == ROLE_PARAMETER || is_hash || !strcmp(column->name, "decoder"))) continue;
    Value was = column_get(before, old_row), is = column_get(column, new_row);
    if (!value_compare(was, is) || !next_difference(differences)) continue;
    char buffers[3][VALUE_TEXT_SIZE];
    int width = is_hash ? SHOWN_HASH : SHOWN_BYTES;
    error_append(differences->text, "%s '%s' has changed (%s was %.*s and is now %.*s)", names->name,
                 value_text(column_get(names, new_row), buffers[0]), column->name, width, value_text(was, buffers[1]),
                 width, value_text(is, buffers[2]));
  }
}

static bool has_names(const Table *table) {
  return table->column_count > NAME_COLUMN && table->columns[NAME_COLUMN].role == ROLE_LABEL;
}

static void compare_tables(Differences *differences, const Table *old, const Table *new) {
  if (!has_names(old) || !has_names(new)) return;
  for (size_t i = 0; i < old->row_count; i++)
    for (size_t j = 0; j < new->row_count; j++)
      if (!value_compare(column_get(&old->columns[NAME_COLUMN], i), column_get(&new->columns[NAME_COLUMN], j)))
        compare_rows(differences, old, i, new, j);
}

static void compare_jobs(Differences *differences, const Manifest *old, const Manifest *new) {
  Error unused;
  Arena *arena = differences->arena;
  bool is_same_shard = old->shard.index == new->shard.index && old->shard.count == new->shard.count;
  bool has_like_points = is_same_shard || (!points_share_is_cut(old->job) && !points_share_is_cut(new->job));
  const char *old_job = has_like_points ? old->job : points_share_remove(arena, old->job);
  const char *new_job = has_like_points ? new->job : points_share_remove(arena, new->job);
  const Node *was = *old_job ? document_parse(arena, "", old_job, &unused) : NULL;
  const Node *is = was ? document_parse(arena, "", new_job, &unused) : NULL;
  if (is) compare_nodes(differences, "", was, is);
  for (size_t i = 0; i < min64(old->provenance.count, new->provenance.count); i++)
    compare_tables(differences, &old->provenance.items[i].table, &new->provenance.items[i].table);
  if (differences->count > NAMED_LIMIT)
    error_append(differences->text, ", and %zu more", differences->count - NAMED_LIMIT);
}

static void append_shard(Shard shard, Error *text) {
  if (shard.count == 1)
    error_append(text, "the whole job");
  else
    error_append(text, "shard %" PRIu64 "/%" PRIu64, shard.index, shard.count);
}

void manifest_append_difference(Arena *arena, const Manifest *old, const Manifest *new, Error *text) {
  if (strcmp(old->model_sha256, new->model_sha256) != 0) {
    error_append(text, "another version of warpfarm's model: it was %.*s and is now %.*s", SHOWN_HASH,
                 old->model_sha256, SHOWN_HASH, new->model_sha256);
  } else if (strcmp(old->job_sha256, new->job_sha256) != 0) {
    error_append(text, "another job");
    compare_jobs(&(Differences){.arena = arena, .text = text}, old, new);
  } else if (*old->job && (old->shard.index != new->shard.index || old->shard.count != new->shard.count)) {
    append_shard(old->shard, text);
    error_append(text, ", not of ");
    append_shard(new->shard, text);
  } else {
    error_append(text, "this job, but from another shard or with the columns of another version of warpfarm");
  }
}
