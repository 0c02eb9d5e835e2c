#include "sim/workload/emulator/state/fault.h"

#include <stdarg.h>
#include <stdio.h>

static void add_place(const Warp *warp, uint32_t lane, Error *error) {
  const Run *run = warp->run;
  const Function *function = run->function;
  const uint32_t *block = warp->block->index;
  uint32_t index = op_index(warp, warp->op);
  const ListedInstruction *listed = index < function->listed.count ? &function->listed.items[index] : NULL;
  error_append(error, ", at pc 0x%x", index * INSTRUCTION_BYTES);
  if (listed) error_append(error, " (%.100s)", listed->text);
  error_append(error, " of %.200s, in thread (%u,%u,%u) of block (%u,%u,%u)",
               run->launch->name ? run->launch->name : function->name, warp->threads[0][lane], warp->threads[1][lane],
               warp->threads[2][lane], block[0], block[1], block[2]);
  if (listed && listed->file)
    error_place(error, listed->file, listed->line);
  else if (!function->source_file)
    error_append(error, "; compile with -lineinfo to see the source line");
}

void fault_as_said(const Warp *warp, uint32_t lane) {
  add_place(warp, lane, warp->run->error);
  longjmp(warp->run->on_fault, 1);
}

void fault(const Warp *warp, uint32_t lane, const char *format, ...) {
  Error *error = warp->run->error;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  fault_as_said(warp, lane);
}

void fault_warn(const Warp *warp, uint32_t lane, const char *format, ...) {
  Error *warning = &warp->run->report->warning;
  va_list arguments;
  if (*warning->message) return;
  va_start(arguments, format);
  vsnprintf(warning->message, sizeof warning->message, format, arguments);
  va_end(arguments);
  add_place(warp, lane, warning);
}
