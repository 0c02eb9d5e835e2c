// The program: find the command, parse its flags, run it.
// Under a launcher every rank gets here with the same words, so only the first one speaks or returns a failure.
#include "driver/process/command.h"
#include "driver/process/launcher.h"
#include "driver/process/mpi_library.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const Command *const commands[] = {
    &command_sim,    &command_run,   &command_status,  &command_merge,  &command_list,   &command_show,
    &command_export, &command_query, &command_best,    &command_plot,   &command_report, &command_compare,
    &command_verify, &command_pack,  &command_capture, &command_import, &command_probe,  &command_fit};

static const char EXAMPLES[] =
    "Examples:\n"
    "  warpfarm sim chain --arch v100 --set ilp=4       explain one point\n"
    "  warpfarm run --workload chain --set ilp=1..8     print a small sweep\n"
    "  warpfarm run job.yaml -o out.h5                  store a large one; mpirun spreads it over hosts\n"
    "  warpfarm export out.h5 > out.csv                 take its rows elsewhere\n"
    "\n"
    "--slurm-mpi prints the plugin that this build needs in 'srun --mpi=PLUGIN'.\n"
    "\n"
    "Exit status: 0 done; 1 an error while running; 2 bad usage or input; 3 done, with failed rows;\n"
    "75 stopped early (run again to resume).\n";

static void print_help(FILE *out) {
  fputs("warpfarm simulates the timing of NVIDIA GPUs, one design or millions.\n\n"
        "usage: warpfarm COMMAND [ARGUMENT]...\n"
        "       warpfarm COMMAND --help\n"
        "       warpfarm --version\n"
        "       warpfarm --slurm-mpi\n\nCommands:\n",
        out);
  for (size_t i = 0; i < LENGTH(commands); i++) fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
  fprintf(out, "\n%s", EXAMPLES);
}

static const Command *find_command(const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < LENGTH(commands); i++) {
    if (!strcmp(commands[i]->name, name)) return commands[i];
    suggestion_offer(&suggestion, commands[i]->name);
  }
  suggestion_offer(&suggestion, "--help");
  suggestion_offer(&suggestion, "--version");
  error_format(error, "unknown command '%s'", name);
  if (!error_suggest(error, &suggestion)) error_append(error, "; see 'warpfarm --help'");
  return NULL;
}

// Only `run` and `fit` share their work. Copies of any other command would repeat its output and fight over its files.
static ExitStatus start(const Command *command, const Arguments *arguments) {
  if (command != &command_run && command != &command_fit && launcher_has_others()) {
    if (!launcher_is_first()) return EXIT_DONE;
    command_warn("'%s' needs no launcher, and runs on the first rank only", command->name);
  }
  return command->run(arguments);
}

static ExitStatus dispatch(Arena *arena, Texts words) {
  if (!words.count) {
    if (!launcher_is_first()) return EXIT_DONE;
    print_help(stderr);
    return EXIT_BAD_INPUT;
  }
  const char *name = words.items[0];
  bool help = !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help");
  if (help && words.count == 1) {
    if (launcher_is_first()) print_help(stdout);
    return EXIT_DONE;
  }
  if (!strcmp(name, "--version")) {
    if (launcher_is_first()) printf("warpfarm %s (model %.12s)\n", embedded_version, embedded_model_sha256);
    return EXIT_DONE;
  }
  if (!strcmp(name, "--slurm-mpi")) {
    if (launcher_is_first()) puts(mpi_library_slurm_plugin());
    return EXIT_DONE;
  }
  Error error;
  Arguments arguments = {.arena = arena, .help = help};
  const Command *command = find_command(help ? words.items[1] : name, &error);
  if (!command || !command_parse(command, (Texts){words.items + 1, words.count - 1}, &arguments, &error))
    return launcher_is_first() ? command_fail(EXIT_BAD_INPUT, &error) : EXIT_DONE;
  if (!arguments.help) return start(command, &arguments);
  if (launcher_is_first()) command_print_help(command, stdout);
  return EXIT_DONE;
}

// A journal must not get the number of a closed stream, and with it the messages. Writing to the stream still fails.
static void hold_closed_streams(void) {
  int file;
  while ((file = open("/dev/null", O_RDONLY)) >= 0 && file <= STDERR_FILENO) continue;
  if (file >= 0) close(file);
}

typedef struct {
  Texts words;
  ExitStatus status;
} Invocation;

static bool invoke(Arena *arena, void *context, Error *error) {
  (void)error;
  Invocation *invocation = context;
  invocation->status = dispatch(arena, invocation->words);
  return true;
}

int main(int count, const char **words) {
  Arena arena = {0};
  Invocation invocation = {.words = {words + 1, (size_t)count - 1}};
  Error error;
  hold_closed_streams();
  // After a jump, threads may still be at work and files open, so nothing is tidied up.
  if (!arena_guard(&arena, invoke, &invocation, &error)) _Exit((int)command_fail(EXIT_ERROR, &error));
  arena_free(&arena);
  if (fflush(stdout) || ferror(stdout)) {
    command_note("cannot write to standard output: %s", strerror(errno));
    return EXIT_ERROR;
  }
  return (int)invocation.status;
}
