// The emulator's inner loop, and the table of the handlers that forms.def names.
#include "sim/workload/emulator/execute/turn.h"

#include "sim/workload/emulator/execute/atomics.h"
#include "sim/workload/emulator/execute/bits.h"
#include "sim/workload/emulator/execute/control.h"
#include "sim/workload/emulator/execute/conversions.h"
#include "sim/workload/emulator/execute/doubles.h"
#include "sim/workload/emulator/execute/float_matrices.h"
#include "sim/workload/emulator/execute/floats.h"
#include "sim/workload/emulator/execute/halves.h"
#include "sim/workload/emulator/execute/integers.h"
#include "sim/workload/emulator/execute/lanes.h"
#include "sim/workload/emulator/execute/mbarriers.h"
#include "sim/workload/emulator/execute/transfers.h"
#include <fenv.h>

enum { TURN_LIMIT = 4096 };

static Handler round_around;

static void refuse(Warp *warp, Op *op, uint32_t mask) { fault(warp, mask ? lowest_bit(mask) : 0, "%s", op->refusal); }

static Handler *const handlers[FORM_COUNT] = {
#define FORM(handler, opcodes, operands, modifiers) handler,
#define ALSO(handler, opcodes, operands, modifiers)
#include "sim/workload/emulator/code/forms.def"
#undef ALSO
#undef FORM
};

// The host rounds as the instruction says. The compiler cannot move arithmetic out of a call through the table.
static void round_around(Warp *warp, Op *op, uint32_t mask) {
  fesetround(op->rounding == ROUND_DOWN ? FE_DOWNWARD : op->rounding == ROUND_UP ? FE_UPWARD : FE_TOWARDZERO);
  handlers[op->own_form](warp, op, mask);
  fesetround(FE_TONEAREST);
}

void turn_take(Warp *warp) {
  Op *ops = warp->run->function->ops;
  warp->run->turn_length = warp->turn = TURN_LIMIT;
  do {
    uint32_t index = warp->next++;
    Op *op = &ops[index];
    uint32_t mask = warp->active & lanes_of(warp, op->guard);
    warp->op = op;
    warp->turn--;
    if (warp->log.at) log_issue(warp, index, mask);
    if (mask || op->needs_no_lanes) handlers[op->form](warp, op, mask);
  } while (warp->turn);
}
