// These are the only collective calls. They need every rank, so a rank that is silent here ends the job (guard.h).
// Every version of warpfarm must make the same calls up to the end of require_one_version, or ranks of two versions
// could not tell each other so. Release 0.2 makes them up to the vote in require_none_of_release_0_2.
#include "driver/farm/ranks/join.h"

#include "driver/farm/ranks/guard.h"
#include "driver/process/clock.h"
#include "driver/process/launcher.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include <math.h>
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROTOCOL_VERSION = 3 }; // raise it when a letter between ranks changes
enum { VERSION_BYTES = 256 };
#define ADVICE "; all ranks must run the same warpfarm"

static uint32_t read_affinity(cpu_set_t *own) {
  if (sched_getaffinity(0, sizeof *own, own)) CPU_ZERO(own);
  return max32(1, (uint32_t)CPU_COUNT(own));
}

// Not every Slurm binds a job to its own CPUs.
uint32_t join_own_cpus(void) {
  cpu_set_t own;
  return min32(read_affinity(&own), launcher_host_cpus());
}

// Ranks that were not bound to CPUs of their own divide those of the host.
static uint32_t share_cpus(MPI_Comm host) {
  cpu_set_t own;
  cpu_set_t all;
  int neighbours;
  uint32_t cpus = read_affinity(&own);
  MPI_Comm_size(host, &neighbours);
  MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, host);
  return max32(1, min32(cpus, min32((uint32_t)CPU_COUNT(&all), launcher_host_cpus()) / (uint32_t)neighbours));
}

// Every rank calls it.
static _Noreturn void refuse(const Error *error) {
  ExitStatus status = launcher_is_first() ? command_fail(EXIT_BAD_INPUT, error) : EXIT_DONE;
  guard_set_status(status);
  MPI_Finalize();
  _exit((int)status);
}

static int least_of_all(int own) {
  int least;
  MPI_Allreduce(&own, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return least;
}

// A rank of 0.2 takes this for its vote on whether the job could be read, and votes at most the number of ranks.
// It will not speak, so higher ranks wait a little in case a lower one does.
static void require_none_of_release_0_2(const Ranks *ranks) {
  MPI_Request request;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) clock_sleep(0.0005);
  if (least_of_all(INT_MAX) == INT_MAX) return;
  clock_sleep(log2(ranks->rank + 1) / 2);
  command_note("rank %d is warpfarm %s (model %.12s), but another rank is release 0.2" ADVICE, ranks->rank,
               embedded_version, embedded_model_sha256);
  guard_leave();
  guard_abort(EXIT_BAD_INPUT);
}

static void require_one_version(const Ranks *ranks) {
  char own[VERSION_BYTES] = "";
  char first[VERSION_BYTES];
  snprintf(own, sizeof own, "warpfarm %s (model %.12s, protocol %d)", embedded_version, embedded_model_sha256,
           PROTOCOL_VERSION);
  memcpy(first, own, sizeof own);
  MPI_Bcast(first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
  int other = least_of_all(strcmp(own, first) != 0 ? ranks->rank : INT_MAX);
  if (other == INT_MAX) return;
  MPI_Bcast(own, sizeof own, MPI_BYTE, other, MPI_COMM_WORLD);
  Error error;
  error_format(&error, "rank 0 is %s, but rank %d is %s" ADVICE, first, other, own);
  refuse(&error);
}

static void survey_hosts(Ranks *ranks, MPI_Comm host) {
  int place;
  MPI_Comm_rank(host, &place);
  uint32_t is_first_on_host = place == 0;
  MPI_Allreduce(&ranks->cpus, &ranks->host_cpus, 1, MPI_UINT32_T, MPI_SUM, host);
  MPI_Allreduce(&is_first_on_host, &ranks->hosts, 1, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
  HostName own = {""};
  gethostname(own.text, sizeof own.text - 1);
  if (!ranks->rank) guard_require((ranks->host_of = calloc((size_t)ranks->count, sizeof own)));
  MPI_Gather(&own, sizeof own, MPI_BYTE, ranks->host_of, sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void start_mpi(Ranks *ranks) {
  Error error;
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks->count);
  if (!launcher_check_joined(ranks->count, &error)) refuse(&error);
  if (provided >= MPI_THREAD_SERIALIZED) return;
  error_format(&error, "this MPI was built without threads (MPI_THREAD_SERIALIZED); build warpfarm with another");
  refuse(&error);
}

void join_ranks(Ranks *ranks) {
  MPI_Comm host;
  guard_enter();
  start_mpi(ranks);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  ranks->cpus = share_cpus(host);
  require_none_of_release_0_2(ranks);
  require_one_version(ranks);
  survey_hosts(ranks, host);
  MPI_Comm_free(&host);
  guard_leave();
}
