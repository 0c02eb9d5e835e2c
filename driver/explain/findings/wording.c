// A finding in words, for the screen and for the page.
#include "driver/explain/findings/findings.h"

#include "analysis/table/prose.h"
#include "driver/explain/profile/source.h"
#include <math.h>

enum { PLACES_NAMED = 3, NAME_CHARACTERS = 60, TEXT_CHARACTERS = 24 };

static const char *faster(Arena *arena, double gain) {
  if (gain < 1.995) return arena_printf(arena, "%.0f%% faster", 100 * (gain - 1));
  return arena_printf(arena, "%.*f times as fast", gain < 9.95, gain);
}

const char *finding_headline(Arena *arena, const Finding *finding, bool of_several) {
  const char *title = finding->fault->title;
  if (of_several)
    title = arena_printf(arena, "%s in %s", title, prose_label(arena, finding->kernel->name, NAME_CHARACTERS));
  if (isnan(finding->gain))
    return arena_printf(arena, "%s: the launch is too large to rerun without this fault.", title);
  const char *about = finding->fault->mend ? "" : "about ";
  const char *whole = of_several ? arena_printf(arena, ", and the workload %s", faster(arena, finding->gain)) : "";
  return arena_printf(arena, "%s: mended, the kernel would be %s%s%s.", title, about,
                      faster(arena, of_several ? finding->kernel_gain : finding->gain), whole);
}

// By line where the lines are known, and else by instruction.
static const char *places_of(Arena *arena, const Finding *finding) {
  Sites lines = fault_worst_first(arena, finding->fault, sites_of_lines(arena, finding->sites));
  Sites sites = lines.count ? lines : finding->sites;
  Phrases places = {0};
  for (size_t i = 0; i < min64(sites.count, finding->fault->is_of_grid ? 1 : PLACES_NAMED); i++) {
    const char *place = source_place(arena, finding->kernel->launch, &sites.items[i], NAME_CHARACTERS);
    if (lines.count)
      prose_add(arena, &places, "%s", place);
    else
      prose_add(arena, &places, "%s (%s)", place, prose_label(arena, sites.items[i].text, TEXT_CHARACTERS));
  }
  if (sites.count > PLACES_NAMED) prose_add(arena, &places, "%zu more", sites.count - PLACES_NAMED);
  return prose_list(arena, places);
}

const char *finding_details(Arena *arena, const Finding *finding) {
  return arena_printf(arena, "%s%s at %s. %s", finding->evidence,
                      finding->fault->is_of_grid ? ". Its warps wait longest" : ",", places_of(arena, finding),
                      finding->remedy);
}
