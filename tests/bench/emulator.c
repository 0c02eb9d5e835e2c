// Measures the emulator on kernels of tests/sim/workload/emulator, in CPU time, and prints Markdown. Run it in the
// repository's root. It exits with 1 if a target is missed.
#include "sim/base/bits.h"
#include "sim/io/temporary.h"
#include "tests/sim/workload/emulator/rig.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BUFFER_BYTES = 32 << 20, RUNS = 3 };
enum { SPEED_TARGET = 15 };     // million warp instructions per second, into a packed file
enum { GROWTH_TARGET_MIB = 2 }; // for ten times the blocks

typedef struct {
  const char *kernel;
  uint32_t grid[2];
  uint32_t block[2];
  uint64_t size;
} Case;

static const Case cases[] = {
    {"saxpy", {32768, 1}, {256, 1}, 32768 * 256}, {"sum", {264, 1}, {256, 1}, BUFFER_BYTES / 4},
    {"tiled_product", {24, 24}, {16, 16}, 384},   {"tensor_product", {24, 24}, {32, 1}, 384},
    {"gravity", {16, 1}, {256, 1}, 4096},         {"collatz", {256, 1}, {256, 1}, 0}};

static Listing *listing;
static uint32_t *buffers[2];

static _Noreturn void fail(const Error *error) {
  fprintf(stderr, "%s\n", error->message);
  exit(2);
}

static struct rusage usage_so_far(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage;
}

static double cpu_seconds(void) {
  struct rusage usage = usage_so_far();
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

// Returns million warp instructions per second.
static double run(const Case *chosen, bool records, bool portable) {
  Rig rig;
  rig_prepare(&rig, listing_function(listing, chosen->kernel), buffers[0], BUFFER_BYTES, buffers[1], BUFFER_BYTES);
  memcpy(rig.launch.grid, chosen->grid, sizeof chosen->grid);
  memcpy(rig.launch.block, chosen->block, sizeof chosen->block);
  rig.parameters[2] = chosen->size;
  rig.device.portable = portable;
  double start = cpu_seconds();
  int file = temporary_open(temporary_folder());
  if (records && !(rig.launch.recording = recording_open(file, &rig.error))) fail(&rig.error);
  if (!rig_run(&rig) || (records && !recording_finish(rig.launch.recording, &rig.error))) fail(&rig.error);
  recording_close(rig.launch.recording);
  close(file);
  return 1e-6 * (double)rig.report.instructions / (cpu_seconds() - start);
}

static double best_speed(const Case *chosen, bool records, bool portable) {
  double best = 0;
  for (int i = 0; i < (portable ? 1 : RUNS); i++) best = fmax(best, run(chosen, records, portable));
  return best;
}

static bool report_speed(void) {
  double product = 1;
  puts("| Kernel | Million warp instructions per second, into a packed file | Not recorded | Recorded without AVX2 |\n"
       "|---|--:|--:|--:|");
  for (const Case *chosen = cases; chosen < cases + LENGTH(cases); chosen++) {
    double speed = best_speed(chosen, true, false);
    printf("| `%s` | %.0f | %.0f | %.1f |\n", chosen->kernel, speed, best_speed(chosen, false, false),
           best_speed(chosen, true, true));
    product *= speed;
  }
  size_t count = LENGTH(cases);
  double mean = pow(product, 1 / (double)count);
  printf("\nThe geometric mean is %.0f (target %d).\n", mean, SPEED_TARGET);
  return mean >= SPEED_TARGET;
}

// It comes first, since only the peak of memory can be read.
static bool report_growth(void) {
  Case chosen = {"gravity", {8, 1}, {256, 1}, 8192};
  run(&chosen, true, false);
  long first = usage_so_far().ru_maxrss;
  chosen.grid[0] *= 10;
  run(&chosen, true, false);
  double growth = (double)(usage_so_far().ru_maxrss - first) / 1024;
  printf("Ten times the blocks take %.1f MiB more memory (target %d).\n\n", growth, GROWTH_TARGET_MIB);
  return growth <= GROWTH_TARGET_MIB;
}

int main(void) {
  Error error;
  if (!(listing = listing_read(RIG_LISTINGS "sm_90.sass.xz", &error))) fail(&error);
  for (size_t i = 0; i < LENGTH(buffers); i++) {
    if (!(buffers[i] = malloc(BUFFER_BYTES))) return 2;
    // Each word is an everyday float, and so are its halves.
    for (uint32_t word = 0; word < BUFFER_BYTES / 4; word++) buffers[i][word] = 0x3c003c00 | (mix32(word) & 0x83ff83ff);
  }
  bool is_bounded = report_growth();
  return !(report_speed() && is_bounded);
}
