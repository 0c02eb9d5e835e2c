// `warpfarm import`: turn a configuration of GPGPU-Sim or Accel-Sim into an arch, or a MacSim set-up into a job.
// Nothing is printed before all is checked, so a failure leaves no half of a file.
#include "driver/process/command.h"

#include "driver/job/import/gpgpusim/arch_text.h"
#include "driver/job/import/job_text.h"
#include "sim/io/text.h"

static bool read_trace_config(const Arguments *arguments, Options *options, Error *error) {
  if (arguments->operands.count < 2) return true;
  const char *path = arguments->operands.items[1];
  const char *text = text_read_at_most(arguments->arena, path, KNOBS_BYTE_LIMIT, error);
  return text && options_parse(arguments->arena, path, text, options, error);
}

static ExitStatus import_gpgpusim(const Arguments *arguments, const char *text) {
  Arena *arena = arguments->arena;
  const char *path = arguments->operands.items[0];
  Error error = {0};
  Options options = {0};
  ImportedArch arch;
  if (!options_parse(arena, path, text, &options, &error) || !read_trace_config(arguments, &options, &error) ||
      !rules_apply(arena, path, &options, &arch, &error))
    return command_fail(EXIT_BAD_INPUT, &error);
  size_t lost = arch_text_print(stdout, arena, &options, &arch);
  command_warn_all(&arch.warnings);
  command_note("%zu options carried over, and %zu not or only in part; the arch's comments list them",
               options.count - lost, lost);
  return EXIT_DONE;
}

static ExitStatus import_macsim(const Arguments *arguments, char *text) {
  Arena *arena = arguments->arena;
  const char *path = arguments->operands.items[0];
  Error error = {0};
  Knobs knobs;
  ImportedTraces traces = {0};
  Translation translation = {0};
  if (!knobs_parse(arena, path, text, &knobs, &error) ||
      (arguments->operands.count > 1 &&
       !imported_traces_read(arena, arguments->operands.items[1], &traces, &translation, &error)) ||
      !translate(arena, &knobs, &translation, &error))
    return command_fail(EXIT_BAD_INPUT, &error);
  job_text_print(stdout, arena, &knobs, &translation, &traces);
  command_warn_all(&traces.remarks);
  command_warn_all(&translation.warnings);
  size_t mapped = 0;
  for (size_t i = 0; i < knobs.count; i++) mapped += knobs.items[i].used;
  command_note("%zu knobs mapped and %zu ignored; the job's comments list them", mapped, knobs.count - mapped);
  return EXIT_DONE;
}

static ExitStatus import(const Arguments *arguments) {
  Error error = {0};
  char *text = text_read_at_most(arguments->arena, arguments->operands.items[0], KNOBS_BYTE_LIMIT, &error);
  if (!text) return command_fail(EXIT_BAD_INPUT, &error);
  return arch_is_gpgpusim_config(text) ? import_gpgpusim(arguments, text) : import_macsim(arguments, text);
}

const Command command_import = {
    .name = "import",
    .operands = "GPGPUSIM_CONFIG [TRACE_CONFIG] | PARAMS_IN [TRACE_LIST]",
    .summary = "Print an Accel-Sim configuration as an arch, or a MacSim set-up as a job",
    .details = "GPGPUSIM_CONFIG is the gpgpusim.config of GPGPU-Sim or Accel-Sim, and TRACE_CONFIG its trace.config.\n"
               "PARAMS_IN is MacSim's params.in or params.out. TRACE_LIST is its trace_file_list, or one trace.\n"
               "Comments say where each value comes from, and what was not carried over and why.\n"
               "\nExamples:\n"
               "  warpfarm import gpgpusim.config trace.config > gpu.yaml\n"
               "  warpfarm sim kernelslist.g --arch gpu.yaml\n"
               "  warpfarm import params.in trace_file_list > job.yaml\n"
               "  warpfarm run job.yaml --set sms=8..64x2\n",
    .least_operands = 1,
    .most_operands = 2,
    .run = import};
