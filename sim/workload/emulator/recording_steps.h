// What a launch does to its recording.
#pragma once
#include "sim/workload/decode/decoder.h"
#include "sim/workload/emulator/recording.h"

// Until the next call of any function of the recording, its memory is under the same guard as `guarded`.
Decoder *recording_decoder(Recording *recording, const Arena *guarded);
bool recording_end_launch(Recording *recording, Error *error);
