// Announces an op to the decoder, with the operands that a tracer would name.
#pragma once
#include "sim/workload/emulator/record/log.h"

// Fills Recorder.ops[index].
void sites_announce(Run *run, uint32_t index);
