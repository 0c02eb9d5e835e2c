#include "driver/farm/stretch.h"

#include "sim/base/bits.h"

// The step doubles until it has passed the end, and is halved from then on.
Stretch stretch_take(const Space *space, Shard shard, Range *left) {
  uint64_t first = shard_point(shard, left->first);
  uint64_t stretch = space_stretch(space, first);
  uint64_t least = 1, most = left->count; // of its rows
  for (bool has_passed = false; least < most;) {
    uint64_t count = has_passed ? (least + most + 1) / 2 : min64(2 * least, most);
    bool is_within = space_stretch(space, shard_point(shard, left->first + count - 1)) == stretch;
    if (is_within)
      least = count;
    else
      most = count - 1;
    has_passed |= !is_within;
  }
  Stretch taken = {{left->first, least}, space_workload(space, first)};
  *left = (Range){left->first + least, left->count - least};
  return taken;
}
