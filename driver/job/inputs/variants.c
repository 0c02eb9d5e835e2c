// A point finds its mix by a 64-bit hash of its workload, its arch and its macros. With VARIANT_LIMIT of them, the odds
// that two are equal are 10^-11.
#include "driver/job/inputs/variants.h"

#include "driver/job/inputs/warnings.h"
#include "sim/base/bits.h"
#include <inttypes.h>
#include <string.h>

typedef struct VariantMix {
  Mix mix;
  App *apps;          // of the mix
  Variant **variants; // for each application; NULL for one that is no CUDA source
  VariantsState state;
  const char *why; // if it has failed
} VariantMix;

bool variants_are_needed(const Mix *mix) {
  for (size_t i = 0; i < mix->app_count; i++)
    if (mix->apps[i].workload->is_cuda_source) return true;
  return false;
}

static Value value_of_macro(const Point *point, const KernelParam *param) {
  return point_get(point, mix_bind(point->mix, param->name));
}

static uint64_t key_of(PointPlace place) {
  const Mix *mix = place.point->mix;
  uint64_t key = mix64((uint64_t)place.workload << 32 | place.arch);
  for (const App *app = mix->apps; app < mix->apps + mix->app_count; app++)
    for (size_t i = 0; app->workload->is_cuda_source && i < app->workload->param_count; i++) {
      char buffer[VALUE_TEXT_SIZE];
      key = mix64(key + map_key(value_text(value_of_macro(place.point, &app->workload->params[i]), buffer)));
    }
  return key;
}

// A macro without a value is left to the source. A real keeps its point, so that it is one in C too.
static Texts defines_of(Arena *arena, const Point *point, const Workload *workload) {
  Texts defines = {arena_alloc(arena, workload->param_count, sizeof(char *)), 0};
  for (const KernelParam *param = workload->params; param < workload->params + workload->param_count; param++) {
    char buffer[VALUE_TEXT_SIZE];
    Value value = value_of_macro(point, param);
    const char *text = value_text(value, buffer);
    bool lacks_point = param->fallback.kind == VALUE_REAL && !strpbrk(text, ".e");
    if (value.kind != VALUE_MISSING)
      defines.items[defines.count++] = arena_printf(arena, "%s=%s%s", param->name, text, lacks_point ? ".0" : "");
  }
  return defines;
}

static Variant *add_variant(Arena *arena, Variants *variants, PointPlace place, size_t app) {
  const ListedApp *listed = &place.inputs->listing.items[place.workload].apps.items[app];
  const Arch *arch = &place.inputs->archs.items[place.arch];
  const App *own = &place.point->mix->apps[app];
  Variant variant = variant_of(arena, listed->source, arch, defines_of(arena, place.point, own->workload));
  size_t index = words_add(arena, &variants->keys, variant.key);
  if (index < variants->items.count) return variants->items.items[index];
  const char *label = arena_printf(arena, "%s (%s", own->name, arch->name);
  for (size_t i = 0; i < variant.defines.count; i++)
    label = arena_printf(arena, "%s, %s", label, variant.defines.items[i]);
  *VECTOR_ADD(arena, variants->labels, 1) = arena_printf(arena, "%s)", label);
  return *VECTOR_ADD(arena, variants->items, 1) =
             memcpy(arena_alloc(arena, 1, sizeof variant), &variant, sizeof variant);
}

bool variants_note(Arena *arena, Variants *variants, PointPlace place, bool *is_new, Error *error) {
  const Mix *mix = place.point->mix;
  *is_new = variants_are_needed(mix) && !map_get(&variants->mix_numbers, key_of(place));
  if (!*is_new) return true;
  VariantMix *entry = arena_alloc(arena, 1, sizeof *entry);
  *entry = (VariantMix){.mix = *mix,
                        .apps = arena_alloc(arena, mix->app_count, sizeof(App)),
                        .variants = arena_alloc(arena, mix->app_count, sizeof(Variant *)),
                        .state = VARIANTS_ABSENT};
  entry->mix.apps = memcpy(entry->apps, mix->apps, mix->app_count * sizeof(App));
  for (size_t i = 0; i < mix->app_count; i++)
    if (mix->apps[i].workload->is_cuda_source) entry->variants[i] = add_variant(arena, variants, place, i);
  *VECTOR_ADD(arena, variants->mixes, 1) = entry;
  *map_slot(arena, &variants->mix_numbers, key_of(place)) = variants->mixes.count;
  return variants->items.count <= VARIANT_LIMIT ||
         error_set(error, "the points have more than %d variants to compile; sweep fewer values, or use --shard",
                   VARIANT_LIMIT);
}

// Why the application cannot run with this variant, or NULL.
static const char *find_fault(Arena *arena, const App *app, const Variant *variant) {
  if (variant->record.failure) return variant->record.failure;
  size_t count = variant->workload.program.count;
  if (!app->launches || app->launches[app->launch_count - 1] <= count) return NULL;
  return arena_printf(arena, "there is no launch %" PRIu64 ": the program makes %zu",
                      app->launches[app->launch_count - 1], count);
}

static void complete_mix(Arena *arena, VariantMix *entry) {
  if (entry->state != VARIANTS_ABSENT) return;
  for (size_t i = 0; i < entry->mix.app_count; i++)
    if (entry->variants[i] && !entry->variants[i]->is_open) return;
  entry->state = VARIANTS_READY;
  for (size_t i = 0; i < entry->mix.app_count && entry->state == VARIANTS_READY; i++) {
    App *app = &entry->apps[i];
    if (!entry->variants[i]) continue;
    app->workload = &entry->variants[i]->workload;
    entry->why = find_fault(arena, app, entry->variants[i]);
    if (entry->why && entry->mix.app_count > 1) entry->why = arena_printf(arena, "%s (in %s)", entry->why, app->name);
    if (entry->why) entry->state = VARIANTS_FAILED;
  }
}

bool variants_open(Arena *arena, Variants *variants, const Inputs *inputs, Error *error) {
  for (size_t i = 0; i < variants->items.count; i++)
    if (!variant_open(arena, variants->items.items[i], &inputs->cache, error)) return false;
  for (size_t i = 0; i < variants->mixes.count; i++) complete_mix(arena, variants->mixes.items[i]);
  return true;
}

// The variants of one source mostly have the same warnings, which then count once.
void variants_add_warnings(Arena *arena, const Variants *variants, bool serialises_streams, Words *warnings) {
  for (size_t i = 0; i < variants->mixes.count; i++) {
    const VariantMix *entry = variants->mixes.items[i];
    if (entry->state != VARIANTS_READY) continue;
    if (serialises_streams) warnings_add_streams(arena, warnings, &entry->mix, 1);
    for (size_t j = 0; j < entry->mix.app_count; j++) {
      const Variant *variant = entry->variants[j];
      const char *name = entry->apps[j].name;
      if (!variant) continue;
      warnings_add_workload(arena, warnings, name, &variant->workload);
      for (size_t k = 0; k < variant->record.warnings.list.count; k++)
        words_add(arena, warnings, arena_printf(arena, "%s: %s", name, variant->record.warnings.list.items[k]));
    }
  }
}

void variants_close(Variants *variants) {
  for (size_t i = 0; i < variants->items.count; i++) variant_close(variants->items.items[i]);
}

VariantsState variants_choose(const Variants *variants, PointPlace place, Error *why) {
  if (!place.inputs->has_cuda || !variants_are_needed(place.point->mix)) return VARIANTS_READY;
  uint64_t number = map_get(&variants->mix_numbers, key_of(place));
  const VariantMix *entry = number ? variants->mixes.items[number - 1] : NULL;
  if (!entry || entry->state == VARIANTS_ABSENT) {
    *why = (Error){0};
    error_format(why,
                 "a capture of '%s' is not in %s. Only 'run' and 'sim' compile and run CUDA sources; run the job "
                 "again with another output to fill that cache",
                 place.point->mix->name, place.inputs->cache.folder);
    return VARIANTS_ABSENT;
  }
  if (entry->state == VARIANTS_READY) place.point->mix = &entry->mix;
  if (entry->state == VARIANTS_FAILED) error_format(why, "%s", entry->why);
  return entry->state;
}
