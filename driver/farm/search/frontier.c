#include "driver/farm/search/frontier.h"

#include "analysis/model/portable.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_BOXES = 512 };
static const double REACH = 5; // deviations, beyond which a cost is taken not to stray
static const double FRINGE_WEIGHT = 0.03;

static size_t box_size(const Frontier *frontier) { return 2 * frontier->width; }
static size_t box_count(const Frontier *frontier) { return frontier->boxes.count / box_size(frontier); }
static double *box_at(const Frontier *frontier, size_t index) {
  return frontier->boxes.items + index * box_size(frontier);
}

Frontier frontier_start(Arena *arena, size_t width, const GoalSpan *spans) {
  Frontier frontier = {.arena = arena, .width = width, .spans = spans};
  double *box = VECTOR_ADD(arena, frontier.boxes, 2 * width);
  for (size_t goal = 0; goal < width; goal++) {
    box[2 * goal] = -INFINITY;
    box[2 * goal + 1] = spans[goal].bound;
  }
  return frontier;
}

static double volume_of(const Frontier *frontier, const double *box) {
  double volume = 1;
  for (size_t goal = 0; goal < frontier->width; goal++)
    volume *= fabs(box[2 * goal + 1] - fmax(box[2 * goal], frontier->spans[goal].floor));
  return volume;
}

static int by_falling_volume(const void *left, const void *right, void *context) {
  const Frontier *frontier = context;
  const double *a = left;
  const double *b = right;
  double order = volume_of(frontier, b) - volume_of(frontier, a);
  for (size_t i = 1; order == 0 && i < box_size(frontier); i += 2) order = a[i] - b[i];
  return (order > 0) - (order < 0);
}

static bool reaches_into(const double *box, const double *costs, size_t width) {
  size_t goal = 0;
  while (goal < width && costs[goal] < box[2 * goal + 1]) goal++;
  return goal == width;
}

// Adds the parts of the box that the design leaves open, one for each goal at most.
static void split(Frontier *frontier, double *box, const double *costs) {
  for (size_t goal = 0; goal < frontier->width; goal++) {
    if (costs[goal] <= box[2 * goal]) continue;
    double *part =
        memcpy(VECTOR_ADD(frontier->arena, frontier->boxes, box_size(frontier)), box, box_size(frontier) * sizeof *box);
    part[2 * goal + 1] = box[2 * goal] = costs[goal];
  }
}

void frontier_add(Frontier *frontier, const double *costs) {
  double box[box_size(frontier)];
  for (size_t i = box_count(frontier); i--;) {
    if (!reaches_into(box_at(frontier, i), costs, frontier->width)) continue;
    memcpy(box, box_at(frontier, i), sizeof box);
    memmove(box_at(frontier, i), box_at(frontier, box_count(frontier) - 1), sizeof box);
    frontier->boxes.count -= box_size(frontier);
    split(frontier, box, costs);
  }
  if (box_count(frontier) <= 2 * (size_t)KEPT_BOXES) return;
  qsort_r(frontier->boxes.items, box_count(frontier), sizeof box, by_falling_volume, frontier);
  frontier->boxes.count = KEPT_BOXES * box_size(frontier);
}

// The expected length of the part below `edge` that lies above the cost.
static double expected_below(double edge, double mean, double deviation) {
  double gap = edge - mean;
  return fabs(gap) >= REACH * deviation ? gap > 0 ? gap : 0 : deviation * normal_shortfall(gap / deviation);
}

static double weighted_below(double edge, double fringe, double mean, double deviation) {
  double length = expected_below(edge, mean, deviation);
  return edge <= fringe ? length
                        : FRINGE_WEIGHT * length + (1 - FRINGE_WEIGHT) * expected_below(fringe, mean, deviation);
}

double frontier_gain(const Frontier *frontier, const double *means, const double *deviations) {
  size_t width = frontier->width;
  double lowest[width];
  double gain = 0;
  for (size_t goal = 0; goal < width; goal++) lowest[goal] = means[goal] - REACH * deviations[goal];
  for (const double *box = frontier->boxes.items, *end = box + frontier->boxes.count; box < end; box += 2 * width) {
    if (!reaches_into(box, lowest, width)) continue;
    double volume = 1;
    for (size_t goal = 0; goal < width; goal++)
      volume *= weighted_below(box[2 * goal + 1], frontier->spans[goal].fringe, means[goal], deviations[goal]) -
                weighted_below(box[2 * goal], frontier->spans[goal].fringe, means[goal], deviations[goal]);
    gain += volume;
  }
  return gain;
}
