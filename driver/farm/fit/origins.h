// Where each value of a fit's base came from. An arch file says so in the comment on the value's line.
#pragma once
#include "sim/base/arena.h"
#include "sim/machine/arch.h"

#define ORIGINS_DOUBT "; not determined: " // in a comment, between the origin and why a fit left the value alone

typedef struct {
  const char **texts; // for each of machine_params: "device" with the rest of its comment, or "base NAME"
} Origins;

bool origins_read(Arena *arena, const char *base, Origins *origins, Error *error);
static inline const char *origins_text(const Origins *origins, const Param *param) {
  return origins->texts[param - machine_params];
}
bool origins_is_device(const Origins *origins, const Param *param);
