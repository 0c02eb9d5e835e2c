// The command line of `run`, a word on each line: its flags, the job that they make or change, and --shard.
#include "tests/fuzz/jobs.h"

#include "driver/store/rows/shard.h"
#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Texts values_of(const Arguments *arguments, const char *name) {
  const Flag *flag = command_run.flags;
  while (strcmp(flag->name, name) != 0) flag++;
  return arguments->flags[flag - command_run.flags];
}

static bool read_words(Job *job, Texts words, Error *error) {
  Arguments arguments = {.arena = job->arena};
  if (!command_parse(&command_run, words, &arguments, error)) return false;
  Texts points = values_of(&arguments, "--points"), shards = values_of(&arguments, "--shard");
  JobFlags flags = {values_of(&arguments, "--workload"), values_of(&arguments, "--arch"),
                    values_of(&arguments, "--set"),      points.count ? points.items[0] : NULL,
                    values_of(&arguments, "-D"),         values_of(&arguments, "--parts").count};
  Shard shard;
  return (!shards.count || shard_parse(shards.items[0], &shard, error)) &&
         (!arguments.operands.count || job_read(job, arguments.operands.items[0], error)) &&
         job_apply_flags(job, &flags, error);
}

// Flags name files from the current folder. Gives the one to return to.
static int enter_scratch_folder(Arena *arena) {
  fuzz_job_inputs();
  fuzz_text_file("points.csv", "design,sms,n\nsmall,2,1\nlarge,4,\n");
  const char *path = fuzz_text_file("job.yaml", "workloads: tiny.wfk\nsweep: {n: 1..3}\nderive: {sms: 2 * n}\n");
  int before = open(".", O_RDONLY), failed = chdir(arena_printf(arena, "%.*s", (int)(strrchr(path, '/') - path), path));
  assert(before >= 0 && !failed);
  return before;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static jmp_buf escape;
  static Arena arena = {.escape = &escape};
  if (setjmp(escape)) abort();
  if (fuzz_may_leave_folder(data, size)) return -1;
  Texts words = {.items = arena_alloc(&arena, size + 1, sizeof(char *))};
  char *rest = memcpy(arena_alloc(&arena, size + 1, 1), data, size);
  while (rest && *rest) words.items[words.count++] = strsep(&rest, "\n");
  Job job = {.arena = &arena};
  Error error = {0};
  int before = enter_scratch_folder(&arena);
  fuzz_job(&job, read_words(&job, words, &error), &error);
  if (fchdir(before) || close(before)) abort();
  arena_free(&arena);
  return 0;
}
