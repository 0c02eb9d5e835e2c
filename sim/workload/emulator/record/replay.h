// Feeds the logs of a launch to the decoder. A failure jumps to Run.on_fault.
#pragma once
#include "sim/workload/emulator/record/log.h"

// `recorder` has its decoder and its file, and becomes the run's.
void replay_begin_launch(Run *run, Recorder *recorder);
// Blocks come in the order of their numbers.
void replay_block(Run *run, Block *block);
// No log is left to replay.
void replay_end_batch(Recorder *recorder);
