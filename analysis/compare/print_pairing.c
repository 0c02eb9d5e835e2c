// Which rows were paired, and why the others were not.
#include "analysis/compare/print.h"

#include "analysis/compare/wording.h"
#include "sim/base/bits.h"

enum { UNPAIRED_SHOWN = 10 };

static bool occurs(const Column *column, size_t row_count, Value value) {
  for (size_t row = 0; row < row_count; row++)
    if (!value_compare(column_get(column, row), value)) return true;
  return false;
}

static const char *why_unpaired(Arena *arena, const Comparison *comparison, size_t row) {
  const RowMatch *match = &comparison->join.matches[row];
  if (comparison->reasons && comparison->reasons[row])
    return arena_printf(arena, "unmatched: %s", comparison->reasons[row]);
  if (match->differs)
    return arena_printf(arena, "ambiguous: %u rows match, which differ in %s%s", match->count, match->differs->name,
                        compare_has_measurements(comparison) ? "; choose with --set" : "");
  size_t own_count = comparison->own->table.row_count;
  for (size_t i = 0; i < comparison->keys.count; i++) {
    Counterpart key = comparison->keys.items[i];
    Value value = column_get(key.other, row);
    if (occurs(key.own, own_count, value)) continue;
    if (!own_count || column_varies(key.own, own_count))
      return arena_printf(arena, "unmatched: no row has %s=%s", key.own->name, wording_value(arena, value));
    return arena_printf(arena, "unmatched: every row has %s=%s", key.own->name,
                        wording_value(arena, column_get(key.own, 0)));
  }
  return "unmatched: no row has this combination";
}

static void print_other_rows(Arena *arena, const Comparison *comparison, FILE *out) {
  size_t count = comparison->other->table.row_count - comparison->join.pair_count;
  bool has_lines = compare_has_measurements(comparison);
  if (count) prose_print_line(arena, out, "Rows of %s without a partner: %zu", comparison->other_path, count);
  for (size_t row = 0, printed = 0; printed < min64(count, UNPAIRED_SHOWN); row++) {
    if (match_is_paired(&comparison->join.matches[row])) continue;
    prose_print_line(arena, out, "  %s %zu (%s) is %s", has_lines ? "line" : "point",
                     has_lines ? comparison->lines[row] : row, wording_keys(arena, comparison, SIDE_OTHER, row),
                     why_unpaired(arena, comparison, row));
    printed++;
  }
  wording_print_rest(count, UNPAIRED_SHOWN, out);
}

static void print_own_rows(Arena *arena, const Comparison *comparison, FILE *out) {
  size_t count = 0;
  for (size_t row = 0; row < comparison->own->table.row_count; row++) count += !comparison->join.is_own_found[row];
  if (count) prose_print_line(arena, out, "Rows of %s without a partner: %zu", comparison->own_path, count);
  if (compare_has_measurements(comparison)) return; // a sweep as a rule has more points than were measured
  for (size_t row = 0, printed = 0; printed < min64(count, UNPAIRED_SHOWN); row++) {
    if (comparison->join.is_own_found[row]) continue;
    prose_print_line(arena, out, "  point %zu (%s)", row, wording_keys(arena, comparison, SIDE_OWN, row));
    printed++;
  }
  wording_print_rest(count, UNPAIRED_SHOWN, out);
}

void compare_print_pairing(const Comparison *comparison, FILE *out) {
  Arena *arena = comparison->own->arena;
  prose_print_line(arena, out, "Paired: %zu of the %zu rows of %s", comparison->join.pair_count,
                   comparison->other->table.row_count, comparison->other_path);
  if (comparison->form) fprintf(out, "Read as: %s\n", comparison->form);
  Phrases keys = {0};
  for (size_t i = 0; i < comparison->keys.count; i++) *VECTOR_ADD(arena, keys, 1) = comparison->keys.items[i].own->name;
  wording_print_names(arena, "Paired on", keys, out);
  wording_print_names(arena, "Columns not used", comparison->unused, out);
  for (size_t i = 0; i < comparison->notes.count; i++) prose_print_line(arena, out, "  %s", comparison->notes.items[i]);
  print_other_rows(arena, comparison, out);
  print_own_rows(arena, comparison, out);
}
