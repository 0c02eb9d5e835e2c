// `warpfarm capture`: run a CUDA program without a GPU, and keep its launches as a packed workload.
#include "driver/process/command.h"

#include "driver/capture/capture.h"
#include "driver/capture/session/tool.h"
#include "driver/job/inputs/launches.h"
#include "driver/job/pack/pack_file.h"
#include "driver/process/replace.h"
#include "driver/process/stop.h"
#include "driver/store/overwrite.h"
#include "sim/workload/decode/decoder.h"
#include <string.h>
#include <unistd.h>

enum { OUTPUT, ARCH, LAUNCHES, FLAG_COUNT };
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [OUTPUT] = {"-o", "FILE", "the packed file, such as app.wfp", false},
    [ARCH] = {"--arch", "ARCH", "the GPU whose properties the program sees (default " ARCH_DEFAULT ")", false},
    [LAUNCHES] = {"--launches", "RANGE", "keep only these launches, which the file numbers from 1; all still run",
                  false}};

static bool find_program(const char *name, char path[PATH_MAX], Error *error) {
  const char *dot = strrchr(name, '.');
  if (dot && !strcmp(dot, ".cu"))
    return error_at(error, name, 0, "is a source; give it to 'warpfarm sim', or build it with nvcc -cudart shared");
  if (tool_find(name, tool_own_path(), path)) return true;
  if (access(name, F_OK)) return error_at(error, name, 0, "there is no such program");
  if (strchr(name, '/') || access(name, X_OK)) return error_at(error, name, 0, "is not a program that can be run");
  return error_at(error, name, 0, "is not on PATH; write ./%s", name);
}

static bool check_launches(const Values *launches, size_t count, Error *error) {
  return launches_check(launches, count, error) || error_locate(error, "--launches", 0);
}

static ExitStatus capture_into(Arena *arena, CaptureRequest *request, const Values *launches, Replacement *output,
                               Error *error) {
  LaunchLists lists = {.items = &launches, .count = 1};
  LaunchChoice choice = launches_choice(&lists);
  CaptureReport report;
  request->choice = &choice;
  request->output = output->has_temporary ? output->temporary : output->target;
  stop_set_mode(STOP_ON_REQUEST);
  CaptureEnd end = capture_run(arena, request, &report, error);
  request->choice = NULL;
  command_warn_all(&report.warnings);
  if (*report.refused_launch.message) command_warn("%s", report.refused_launch.message);
  if (end != CAPTURE_DONE)
    return end == CAPTURE_REFUSED ? EXIT_BAD_INPUT : end == CAPTURE_STOPPED ? EXIT_STOPPED : EXIT_ERROR;
  if (!check_launches(launches, report.launches, error)) return EXIT_BAD_INPUT;
  if (output->has_temporary && fsync(fileno(output->file)) && !error_system(error, output->path, "write"))
    return EXIT_ERROR;
  return replace_finish(output, error) ? EXIT_DONE : EXIT_ERROR;
}

static ExitStatus run(const Arguments *arguments) {
  const char *name = arguments->operands.items[0];
  const char *path = command_flag(arguments, OUTPUT), *arch_name = command_flag(arguments, ARCH);
  char program[PATH_MAX];
  Error error = {0};
  Values launches;
  Arch arch;
  Replacement output;
  if (!launches_parse_flag(arguments->arena, command_flag(arguments, LAUNCHES), &launches, &error) ||
      !check_launches(&launches, LAUNCH_COUNT_LIMIT, &error) ||
      !arch_load(arch_name ? arch_name : ARCH_DEFAULT, NULL, &arch, &error) || !find_program(name, program, &error) ||
      !overwrite_check_packed(path, program, &error) || !capture_check_tools(&error) ||
      !replace_begin(&output, path, &error))
    return command_fail(EXIT_BAD_INPUT, &error);
  CaptureRequest request = {
      .program = program, .words = arguments->operands, .gpu = gpu_view_of(&arch, 0), .shows_progress = true};
  ExitStatus status = capture_into(arguments->arena, &request, &launches, &output, &error);
  replace_cancel(&output);
  if (status != EXIT_DONE) return command_fail(status, &error);
  pack_file_report(arguments->arena, name, path);
  return EXIT_DONE;
}

const Command command_capture = {
    .name = "capture",
    .operands = "-o FILE -- PROGRAM [ARGUMENT]...",
    .summary = "Run a CUDA program without a GPU, and pack its launches into a workload",
    .details =
        "Build the program with nvcc -cudart shared, for sm_75 to sm_90. With -lineinfo, source lines are kept.\n"
        "Its kernels compute true values. If it fails, so does the capture.\n\n"
        "Examples:\n"
        "  nvcc -arch=sm_90 -cudart shared -lineinfo app.cu -o app\n"
        "  warpfarm capture -o app.wfp -- ./app --size 512\n"
        "  warpfarm sim app.wfp\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = FLAGS,
    .run = run};
