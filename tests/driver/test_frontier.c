// The gain of a design, against a count of the unit cells that it alone covers.
#include "driver/farm/search/frontier.h"
#include "tests/support/random.h"
#include "tests/support/support.h"
#include <math.h>

enum { SIDE = 6, MOST_GOALS = 4, DESIGNS = 12 };
static const GoalSpan SPANS[MOST_GOALS] = {{0, SIDE, SIDE}, {0, SIDE, SIDE}, {0, SIDE, SIDE}, {0, SIDE, SIDE}};
static const double CERTAIN[MOST_GOALS] = {0};
static Arena arena;

// Marks the cells that the design covers, and counts those that are new.
static int cover(bool *cells, size_t width, const double *costs) {
  int count = 0;
  for (size_t cell = 0; cell < (size_t)pow(SIDE, (double)width); cell++) {
    bool is_covered = true;
    for (size_t goal = 0, rest = cell; goal < width; goal++, rest /= SIDE)
      is_covered &= costs[goal] <= (double)(rest % SIDE);
    count += is_covered && !cells[cell];
    cells[cell] |= is_covered;
  }
  return count;
}

static void a_certain_gain_is_the_new_hypervolume(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < random_seed_count(100); seed++) {
    Random random = random_from(seed);
    size_t width = random_between(&random, 1, MOST_GOALS);
    bool cells[SIDE * SIDE * SIDE * SIDE] = {0};
    Frontier frontier = frontier_start(&arena, width, SPANS);
    for (int i = 0; i < DESIGNS; i++) {
      double costs[MOST_GOALS];
      for (size_t goal = 0; goal < width; goal++) costs[goal] = random_below(&random, SIDE + 2);
      assert_true(frontier_gain(&frontier, costs, CERTAIN) == cover(cells, width, costs));
      frontier_add(&frontier, costs);
    }
  }
}

// A design that is expected to tie with the best gains deviation / sqrt(2 pi).
static void doubt_is_worth_something(void **state) {
  (void)state;
  Frontier frontier = frontier_start(&arena, 1, SPANS);
  frontier_add(&frontier, (double[]){3});
  assert_true(fabs(frontier_gain(&frontier, (double[]){3}, (double[]){2}) - 2 / sqrt(2 * M_PI)) < 1e-6);
}

// A faster design is worth a try, however large it is.
static void the_fringe_counts_for_little(void **state) {
  (void)state;
  Frontier frontier = frontier_start(&arena, 2, (GoalSpan[]){{0, 2, 9}, {0, 2, 9}});
  frontier_add(&frontier, (double[]){1, 1});
  assert_true(fabs(frontier_gain(&frontier, (double[]){0, 5}, CERTAIN) - 0.03 * 4) < 1e-12);
  assert_true(fabs(frontier_gain(&frontier, (double[]){0, 1}, CERTAIN) - (1 + 0.03 * 7)) < 1e-12);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_certain_gain_is_the_new_hypervolume),
                                     cmocka_unit_test(doubt_is_worth_something),
                                     cmocka_unit_test(the_fringe_counts_for_little)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
