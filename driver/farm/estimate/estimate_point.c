// A point that does not end soon is started again, with an observer that counts what is issued. Its whole time is then
// that time over the share of the work that was done. The share is that of the workload's instructions, or that of
// max_cycles if the budget will run out first. An observed point runs slower, so this errs on the long side.
#include "driver/farm/estimate/estimate_point.h"

#include "driver/process/clock.h"
#include "sim/base/bits.h"
#include <math.h>
#include <signal.h>
#include <sys/time.h>

enum { WHOLE_MICROSECONDS = 400000, PROBE_MICROSECONDS = 200000 };
enum { COUNTED_LAUNCHES = 256, COUNTED_BLOCKS = 4 }; // a trace may have billions of steps

enum { EXTRAPOLATION_GAIN = 8 }; // an observed point is simulated whole; most gain more than this

static atomic_bool time_is_up;

static void on_timer(int number) {
  (void)number;
  time_is_up = true;
}

// In CPU time, so that a busy login node gives the same figure. 0 cancels it.
static void set_timer(suseconds_t microseconds) {
  if (microseconds) time_is_up = false;
  sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static double count_stream(const Step *step) {
  double trips[LOOP_DEPTH_LIMIT + 1] = {1}, count = 0;
  for (size_t depth = 0; step_lanes(*step) != STEP_END; step++) {
    if (step_lanes(*step) == STEP_LOOP) {
      trips[depth + 1] = trips[depth] * *++step;
      depth++;
    } else if (step_lanes(*step) == STEP_REPEAT) {
      depth--;
    } else {
      count += trips[depth];
    }
  }
  return count;
}

// Item `index` of `taken` that are spread evenly over `count`.
static size_t spread(size_t index, size_t taken, size_t count) { return (2 * index + 1) * count / (2 * taken); }

static double count_kernel(const Kernel *kernel) {
  size_t taken = min64(kernel->blocks, COUNTED_BLOCKS);
  double count = 0;
  for (size_t i = 0; i < taken; i++) {
    uint32_t shift;
    const Stream *streams = kernel_block(kernel, (uint32_t)spread(i, taken, kernel->blocks), &shift);
    for (uint32_t warp = 0; warp < kernel->warps; warp++) count += count_stream(kernel->steps + streams[warp].steps);
  }
  return count * kernel->blocks / (double)taken;
}

static double count_programs(const Programs *built) {
  double count = 0;
  for (const Program *program = built->programs; program < built->programs + built->count; program++)
    for (size_t i = 0, taken = min64(program->count, COUNTED_LAUNCHES); i < taken; i++)
      count +=
          count_kernel(&program->launches[spread(i, taken, program->count)]) * (double)program->count / (double)taken;
  return count;
}

typedef struct {
  uint64_t instructions;
  uint64_t cycle;
  double first_seconds; // when the set-up was over
} Reached;

static void on_issue(void *context, const IssueEvent *event) {
  Reached *reached = context;
  if (!reached->instructions++) reached->first_seconds = clock_cpu_seconds();
  reached->cycle = event->cycle;
}

// An observer does not see a warm-up, so one plain run stands for each.
static bool probe(Machine machine, const Programs *built, double *seconds, Error *error) {
  Reached reached = {0};
  Options options = {.stop = &time_is_up, .observer = &(Observer){.context = &reached, .issued = on_issue}};
  Result result;
  double runs = 1 + (double)machine.warmup;
  machine.warmup = 0;
  set_timer(PROBE_MICROSECONDS);
  bool ended = simulate_together(&machine, built->programs, built->count, &options, &result, error);
  double spent = clock_cpu_seconds() - reached.first_seconds;
  set_timer(0);
  if (!ended && error->out_of_memory) return false;
  if (!reached.instructions) return true;
  double share = ended ? 1
                       : fmax((double)reached.instructions / (count_programs(built) * (double)machine.grid_scale),
                              (double)reached.cycle / (double)machine.max_cycles);
  if (machine.extrapolate && simulate_may_extrapolate(&machine, built->programs, built->count))
    runs /= EXTRAPOLATION_GAIN;
  *seconds = fmax(*seconds, runs * spent / share);
  return true;
}

// Loading is not timed, as a rank does it once for many points.
bool estimate_point(const Space *space, uint64_t number, Bytes *rows, double *seconds, Error *error) {
  Computation loaded;
  if (!compute_begin(space, number, NULL, &loaded, error)) return false;
  set_timer(WHOLE_MICROSECONDS);
  double start = clock_cpu_seconds();
  bool ok = compute_row(space, number, &time_is_up, rows, error);
  *seconds = clock_cpu_seconds() - start;
  set_timer(0);
  if (!ok && !error->out_of_memory) ok = probe(loaded.point.point.machine, &loaded.outcome.built, seconds, error);
  compute_end(&loaded);
  return ok;
}
