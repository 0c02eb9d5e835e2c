#include "driver/job/inputs/one_point.h"

#include "driver/process/stop.h"

// A file of the cache that is damaged is made once more.
static bool make_and_open(Arena *arena, const Cache *cache, Variant *variant, const char *label, Error *error) {
  for (int attempt = 0; attempt < 2 && !variant->is_open; attempt++) {
    if (attempt) variant_forget(arena, variant, cache);
    if (!variant_is_made(arena, variant, cache)) command_note("compiling and capturing %s", label);
    if (!variant_make(variant, cache, (VariantOptions){.waits = true, .shows_progress = true}, error) ||
        !variant_open(arena, variant, cache, error))
      return false;
  }
  if (!variant->is_open) return error_at(error, cache->folder, 0, "a capture that was just made cannot be opened");
  const char *output = variant->record.output;
  command_print(stderr, "%s%s", output, *output && output[strlen(output) - 1] != '\n' ? "\n" : "");
  return true;
}

ExitStatus one_point_make_variants(Arena *arena, Inputs *inputs, Variants *variants, Error *error) {
  bool ok = true;
  inputs->cache.run = cache_own_run();
  stop_set_mode(STOP_ON_REQUEST);
  for (size_t i = 0; ok && i < variants->items.count; i++)
    ok = make_and_open(arena, &inputs->cache, variants->items.items[i], variants->labels.items[i], error);
  stop_set_mode(STOP_AT_ONCE);
  if (stop_requested() && !error_set(error, "stopped")) return EXIT_STOPPED;
  return ok && variants_open(arena, variants, inputs, error) ? EXIT_DONE : EXIT_ERROR;
}

ExitStatus one_point_capture(Arena *arena, Inputs *inputs, Variants *variants, Point *point, Error *error) {
  PointPlace place = {.inputs = inputs, .point = point};
  bool is_new;
  if (!inputs->has_cuda) return EXIT_DONE;
  if (!cuda_source_check_tools(error) || !variants_note(arena, variants, place, &is_new, error)) return EXIT_BAD_INPUT;
  ExitStatus status = one_point_make_variants(arena, inputs, variants, error);
  if (status != EXIT_DONE) return status;
  Words warnings = {0};
  variants_add_warnings(arena, variants, !point->machine.stream_overlap, &warnings);
  command_warn_all(&warnings);
  if (variants_choose(variants, place, error) == VARIANTS_READY) return EXIT_DONE;
  error_format(error, "%s on %s is infeasible: %s", point->mix->name, inputs->archs.items->name, error->message);
  return EXIT_BAD_INPUT;
}
