// A sketch is what one walk through a grid has found: its exact counts, the work of each part of it, and its touches.
// It serves every replica of the grid, and every launch that runs the same instructions on the same addresses.
#pragma once
#include "sim/engine/extrapolate/touches.h"
#include "sim/engine/gpu/tally.h"

static inline Occupancy occupancy_of(const Machine *machine, const Kernel *kernel) {
  Error why;
  return occupancy_compute(machine, kernel->warps, kernel->registers, kernel->shared_bytes, &why);
}

// Neighbouring blocks. All segments of a grid but the last have the same number.
typedef struct {
  Work work;
  uint64_t new_lines; // that it adds to the footprint
  size_t touch_end;   // its touches end there, and begin where those of the segment before end
} Segment;

typedef struct {
  Arena arena;
  Kernel kernel;
  Plan plan;
  Walker *walker;
  uint64_t code;       // a digest of its code and geometry, which is equal for launches of one kind
  uint64_t data;       // a digest of the lines that it touches
  Tally fixed;         // those counts of one grid that depend on neither caches nor time
  Work work;           // of one grid, without traffic
  uint64_t footprint;  // its lines in DRAM; see footprint_dram_run
  uint64_t read_lines; // those of them that reads have added
  uint64_t sectors;    // that it moves to or from DRAM if L2 starts empty, roughly
  double span;         // from the start of a grid until its last block ends, by the blocks' lengths and order
  double l1_ratio;     // see miniature.c; 0 until it is needed
  Segment *segments;
  uint32_t segment_count;
  uint32_t segment_blocks;
  TouchList list;
  bool keeps_touches; // false if they are too many, so that each play walks the blocks again
} Sketch;

// The sketches that have been made lately.
typedef struct {
  Arena *arena;
  const SmConfig *config; // of the whole machine
  const atomic_bool *stop;
  TouchList empty_list;
  Arena scratch; // for its users, who empty it
  Map numbers;   // 1 + the number of a kernel's sketch, by its identity
  VECTOR(Sketch *) sketches;
  size_t bytes;
} Sketchbook;

Sketchbook sketchbook_create(Arena *arena, const SmConfig *config, const atomic_bool *stop);
// The sketch lasts until the next call.
Sketch *sketchbook_find(Sketchbook *book, const Kernel *kernel);
void sketchbook_clear(Sketchbook *book);

// Plays a segment of one replica through an L2, and adds the traffic to `work`.
void sketch_play(Sketch *sketch, const Machine *machine, uint32_t replica, uint32_t segment, L2 *l2, Work *work);
