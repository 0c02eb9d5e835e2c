// Where compiled code looks for each value was read from listings of small kernels that use it.
#include "sim/workload/emulator/state/banks.h"

#include "sim/base/bits.h"
#include <string.h>

typedef struct {
  uint32_t offset_before_sm90; // ABSENT if there is none
  uint32_t offset;
  uint32_t bytes;
  uint64_t value;
} DriverValue;

enum { ABSENT = 1, ONE_AS_FLOAT = 0x3f800000 };

static void add_driver_values(Run *run, uint8_t *bank) {
  const Launch *launch = run->launch;
  bool is_hopper = run->function->sm >= 90;
  uint64_t own_address = CONSTANT_WINDOW + (uint64_t)banks_place(0) * BANK_BYTES;
  const DriverValue values[] = {
      {0x0, 0x0, 4, launch->block[0]},
      {0x4, 0x4, 4, launch->block[1]},
      {0x8, 0x8, 4, launch->block[2]},
      {0xc, 0xc, 4, launch->grid[0]},
      {0x10, 0x10, 4, launch->grid[1]},
      {0x14, 0x14, 4, launch->grid[2]},
      {0x18, 0x18, 8, SHARED_WINDOW},
      {0x20, 0x20, 8, LOCAL_WINDOW},
      {0x28, 0x28, 4, STACK_TOP},
      {0x2c, 0x2c, 4, launch->dynamic_shared_bytes},
      {0x30, 0x30, 8, run->device->clock}, // the grid's own number
      {0x40, 0xc0, 8, own_address},
      {ABSENT, 0x198, 8, own_address + launch->parameter_base},
      {0x50, 0xd0, 8, CONSTANT_WINDOW},
      {0x8c, 0x44, 4, launch->grid_workspace >> 32},
      {0x90, 0x48, 4, (uint32_t)launch->grid_workspace},
      {0x10c, 0x10c, 4, max32(run->device->sms, 1)},
      {0x114, 0x114, 4, reserved_shared_bytes(run)},
      {0x118, 0x208, 8, 0}, // a descriptor for caches
      // Each block is a cluster of its own: their sizes, the inverses of those, their counts, and the blocks in one.
      {ABSENT, 0x140, 4, 0},
      {ABSENT, 0x144, 4, 1},
      {ABSENT, 0x148, 4, 1},
      {ABSENT, 0x14c, 4, 1},
      {ABSENT, 0x150, 4, ONE_AS_FLOAT},
      {ABSENT, 0x154, 4, ONE_AS_FLOAT},
      {ABSENT, 0x158, 4, ONE_AS_FLOAT},
      {ABSENT, 0x15c, 4, launch->grid[0]},
      {ABSENT, 0x160, 4, launch->grid[1]},
      {ABSENT, 0x164, 4, launch->grid[2]},
      {ABSENT, 0x188, 4, 1},
  };
  for (size_t i = 0; i < LENGTH(values); i++) {
    uint32_t offset = is_hopper ? values[i].offset : values[i].offset_before_sm90;
    if (offset == ABSENT) continue;
    memcpy(bank + offset, &values[i].value, values[i].bytes);
    for (uint32_t word = offset / 4; word < (offset + values[i].bytes) / 4; word++)
      run->defined_words[word / 32] |= 1U << word % 32;
  }
}

static void make_bank_zero(Run *run) {
  const Launch *launch = run->launch;
  size_t size = max64(round_up(launch->parameter_base + launch->parameters.size, 16), sizeof run->defined_words * 32);
  uint8_t *bank = arena_alloc(run->arena, size, 1);
  add_driver_values(run, bank);
  if (launch->parameters.size) memcpy(bank + launch->parameter_base, launch->parameters.bytes, launch->parameters.size);
  run->banks[0] = (ConstantBank){bank, size};
}

bool banks_define(const Run *run, uint32_t bank, uint32_t offset) {
  if (bank >= CONSTANT_BANK_COUNT || !run->banks[bank].size) return false;
  if (bank || offset >= run->launch->parameter_base) return true;
  return offset / 128 < LENGTH(run->defined_words) && run->defined_words[offset / 128] >> offset / 4 % 32 & 1;
}

static void fill_rows(const Run *run, const FixedConstant *constant) {
  const ConstantBank *bank = &run->banks[constant->bank];
  uint32_t *rows = run->function->fixed.items + (size_t)constant->row * WARP_LANES, pair[2] = {0};
  if (constant->offset < bank->size)
    memcpy(pair, (const uint8_t *)bank->bytes + constant->offset, min64(sizeof pair, bank->size - constant->offset));
  for (uint32_t i = 0; i < 2 * WARP_LANES; i++) rows[i] = pair[i / WARP_LANES];
}

void banks_prepare(Run *run) {
  Function *function = run->function;
  const ConstantUse *uses = function->constant_uses.items;
  memcpy(run->banks, run->launch->banks, sizeof run->banks);
  make_bank_zero(run);
  for (size_t i = 0; i < function->constants.count; i++)
    if (function->constants.items[i].bank < CONSTANT_BANK_COUNT) fill_rows(run, &function->constants.items[i]);
  for (size_t i = 0; i < function->constant_uses.count; i++) {
    const FixedConstant *constant = &function->constants.items[uses[i].constant];
    Op *op = &function->ops[uses[i].op];
    bool has_just_refused = i && uses[i - 1].op == uses[i].op && op->form == FORM_refuse;
    bool is_defined = banks_define(run, constant->bank, constant->offset);
    op->form = is_defined && !has_just_refused ? op_usual_form(op) : FORM_refuse;
    op->refusal = "the emulator has no value for this constant";
  }
}
