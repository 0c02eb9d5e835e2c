#include "driver/store/output/trace_hashes.h"

#include "sim/base/bits.h"

static const char *const COLUMNS[] = {"sha256", "decoder", "copies_sha256"};

bool trace_hashes_lack_any(const Manifest *manifest) {
  Table workloads = manifest_table(manifest, "workloads");
  for (size_t row = 0; row < workloads.row_count; row++)
    if (!table_word(&workloads, "sha256", row)) return true;
  return false;
}

bool trace_hashes_gather(Arena *arena, Manifest *whole, const Manifest *shard) {
  Table known = manifest_table(whole, "workloads"), offered = manifest_table(shard, "workloads");
  if (known.row_count != offered.row_count) return false;
  for (size_t row = 0; row < known.row_count; row++) {
    if (!table_word(&offered, "sha256", row)) continue;
    bool is_new = !table_word(&known, "sha256", row);
    for (size_t i = 0; i < LENGTH(COLUMNS); i++) {
      Column *column = table_find(&known, COLUMNS[i]);
      const char *word = table_word(&offered, COLUMNS[i], row), *earlier = table_word(&known, COLUMNS[i], row);
      if (is_new && word && column && column->kind == VALUE_WORD)
        column->cells[row].word = arena_printf(arena, "%s", word);
      else if (strcmp(word ? word : "", earlier ? earlier : "") != 0)
        return false;
    }
  }
  return true;
}
