#include "driver/warnings.h"

#include "sim/machine/machine.h"

void warnings_add_workload(Arena *arena, Words *warnings, const char *name, const Workload *workload) {
  for (size_t i = 0; i < workload->param_count; i++)
    if (machine_find_param(workload->params[i].name))
      words_add(arena, warnings,
                arena_printf(arena, "%s has its own parameter '%s', which hides the machine's", name,
                             workload->params[i].name));
  size_t unknown = 0;
  for (size_t i = 0; i < workload->program.count; i++)
    for (uint32_t j = 0; j < workload->program.launches[i].instruction_count; j++)
      unknown += (workload->program.launches[i].instructions[j].flags & FLAG_UNKNOWN) != 0;
  if (unknown)
    words_add(arena, warnings,
              arena_printf(arena, "%s: instructions with unknown opcodes run as integer ones (%zu in its code)", name,
                           unknown));
}
