// `warpfarm probe`: measure this machine's GPU, for `fit`.
#include "driver/process/command.h"

#include "driver/probe/folder.h"
#include "driver/probe/measure.h"
#include "driver/process/stop.h"
#include "sim/machine/cards.h"

enum { OUTPUT, FLAG_COUNT };
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [OUTPUT] = {"-o", "FOLDER", "a new or empty folder, for arch.yaml, measured.csv and the kernels that it names",
                false}};

static ExitStatus probe(Workshop *workshop, const char *path, Error *error) {
  Device device;
  Cases cases;
  Arch base;
  if (!workshop_open(workshop, error) || !device_find(workshop, &device, error) ||
      !cases_choose(workshop->arena, &device, &cases, error) ||
      !cards_nearest((uint32_t)device.sm, device.sms, device.name, &base, error))
    return EXIT_BAD_INPUT;
  command_note("measuring %zu cases on the %s (sm_%d, %d SMs), which should be idle; it takes under a minute",
               cases.list.count, device.name, (int)device.sm, (int)device.sms);
  if (!measure_cases(workshop, &device, &cases, error) ||
      !folder_write(workshop->arena, path, &base, &device, &cases, error))
    return EXIT_ERROR;
  command_note("wrote %s, based on %s. Next, on any machine: warpfarm fit %s -o ARCH.yaml", path, base.name, path);
  return EXIT_DONE;
}

static ExitStatus run(const Arguments *arguments) {
  const char *path = command_flag(arguments, OUTPUT);
  Workshop workshop = {.arena = arguments->arena};
  Error error = {0};
  if (!path) error_format(&error, "name the folder to write, as in -o mine");
  if (!path || !folder_check(path, &error)) return command_fail(EXIT_BAD_INPUT, &error);
  stop_set_mode(STOP_ON_REQUEST);
  ExitStatus status = probe(&workshop, path, &error);
  workshop_close(&workshop);
  if (status == EXIT_DONE) return status;
  if (!stop_requested()) return command_fail(status, &error);
  command_note("stopped; nothing was written");
  return EXIT_STOPPED;
}

const Command command_probe = {
    .name = "probe",
    .operands = "-o FOLDER",
    .summary = "Measure this machine's GPU with microbenchmarks, for fit",
    .details = "It needs nvcc and an idle GPU from sm_75 on, but no profiler and no special rights.\n"
               "Of several GPUs it takes the first, or the one that CUDA_VISIBLE_DEVICES names.\n\n"
               "Examples:\n"
               "  warpfarm probe -o mine\n"
               "  warpfarm fit mine -o mine.yaml\n"
               "  warpfarm sim matmul --arch mine.yaml\n",
    .flags = FLAGS,
    .run = run};
