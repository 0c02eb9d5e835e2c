#include "driver/capture/session/gpu_view.h"

#include "sim/base/bits.h"
#include "sim/workload/emulator/emulator.h"
#include <stdio.h>
#include <string.h>

static const char *const VISIBLE[] = {"sms",
                                      "clock_mhz",
                                      "threads_per_sm",
                                      "blocks_per_sm",
                                      "registers_per_sm",
                                      "registers_per_block",
                                      "max_registers_per_thread",
                                      "register_partitions",
                                      "register_unit",
                                      "shared_kib",
                                      "shared_unit_bytes",
                                      "shared_reserved_bytes",
                                      "l2_kib",
                                      "dram_gbps"};

GpuView gpu_view_of(const Arch *arch, uint32_t sm) {
  GpuView view = {.sm = sm ? sm : min32(max32(arch->sm, EMULATOR_LOWEST_SM), EMULATOR_HIGHEST_SM)};
  snprintf(view.name, sizeof view.name, "%s", *arch->title ? arch->title : arch->name);
  for (size_t i = 0; i < LENGTH(VISIBLE); i++) {
    const Param *param = machine_find_param(VISIBLE[i]);
    machine_assign(&view.machine, param, machine_get(&arch->machine, param));
  }
  return view;
}

void gpu_view_hash(const GpuView *view, Sha256 *hash) {
  sha256_add(hash, view->name, strlen(view->name) + 1);
  sha256_add(hash, &view->sm, sizeof view->sm);
  for (size_t i = 0; i < LENGTH(VISIBLE); i++) {
    char buffer[VALUE_TEXT_SIZE];
    const char *text = value_text(machine_get(&view->machine, machine_find_param(VISIBLE[i])), buffer);
    sha256_add(hash, text, strlen(text) + 1);
  }
}
