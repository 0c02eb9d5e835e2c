// The launches that have been simulated, from which later ones of their kind are predicted. Launches are of one kind
// if they have the same code and geometry, follow the same code, and have like work, their traffic to DRAM included.
#pragma once
#include "sim/base/map.h"
#include "sim/engine/extrapolate/work.h"
#include "sim/engine/gpu/tally.h"

typedef struct {
  Work work;           // of its first sample
  double span;         // of that sample; see Sketch
  Tally sum;           // of its samples, each as if it had that work
  uint32_t sms_used;   // by its last sample
  Cycle hidden_active; // of that sample's active cycles, those that a tally misses as another SM was busier before
  Cycle fastest;       // of its samples
  Cycle slowest;       // of its samples
  uint32_t count;      // of its samples
  uint64_t seen;       // launches, simulated or not
  uint64_t before;     // 1 + the number of the kind before it that has the same key, or 0
} LaunchKind;

typedef struct {
  Arena *arena;
  const Machine *machine;
  Map newest; // by key, 1 + the number of a kind
  VECTOR(LaunchKind) kinds;
} Samples;

// Finds or makes the kind of a launch. `key` stands for all that must be equal. The kind lasts until the next call.
LaunchKind *samples_find_kind(Samples *samples, uint64_t key, const Work *work, double span);
// Whether its samples are enough to predict one more launch. It takes `least` of them, or more.
bool samples_suffice(const LaunchKind *kind, uint32_t least);
void samples_add(LaunchKind *kind, const Work *work, const Tally *tally);
Tally samples_predict(const LaunchKind *kind, const Work *work);
