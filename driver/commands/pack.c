// `warpfarm pack`: decode a trace once, into a file.
#include "driver/process/command.h"

#include "driver/job/inputs/launches.h"
#include "driver/job/pack/pack_file.h"
#include "driver/store/overwrite.h"

enum { OUTPUT, LAUNCHES, FLAG_COUNT };
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [OUTPUT] = {"-o", "FILE", "the packed file, such as app.wfp", false},
    [LAUNCHES] = {"--launches", "RANGE", "pack only these launches, which the file numbers from 1", false}};

static ExitStatus run(const Arguments *arguments) {
  const char *input = arguments->operands.items[0];
  const char *output = command_flag(arguments, OUTPUT);
  Error error = {0};
  Values launches;
  if (!launches_parse_flag(arguments->arena, command_flag(arguments, LAUNCHES), &launches, &error) ||
      !pack_file_check_input(input, &error) || !overwrite_check_packed(output, input, &error))
    return command_fail(EXIT_BAD_INPUT, &error);
  ExitStatus status = pack_file_write(arguments->arena, input, &launches, output, &error);
  if (status != EXIT_DONE) return command_fail(status, &error);
  pack_file_report(arguments->arena, input, output);
  return EXIT_DONE;
}

const Command command_pack = {
    .name = "pack",
    .operands = "WORKLOAD -o FILE",
    .summary = "Decode a trace once, into a file that loads at once and that all ranks of a node share",
    .details = "The file stands wherever the trace can, with the same results and the same hash.\n"
               "The trace may be larger than memory.\n\n"
               "Examples:\n"
               "  warpfarm pack my_app/traces -o my_app.wfp\n"
               "  warpfarm run --workload my_app.wfp --set sms=16..128x2 -o out.h5\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .run = run};
