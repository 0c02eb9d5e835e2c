// The processes of a run, and all of warpfarm's MPI. Without a launcher there is one rank, and no MPI call is made.
// Ranks talk only to rank 0. A rank that is silent for a minute is lost: no call here waits for it any longer, and
// if it wakes up, it only waits for the job's end. If rank 0 is silent, the others end the job with EXIT_STOPPED.
// Only the main thread calls these. A failure of MPI itself ends the run, as is MPI's default.
#pragma once
#include "driver/process/command.h"
#include "driver/store/rows/bytes.h"
#include <limits.h>

typedef struct {
  char text[HOST_NAME_MAX + 1];
} HostName;

typedef struct {
  bool has_mpi;
  int rank;
  int count;
  uint32_t cpus;          // this rank's share of its host
  uint32_t host_cpus;     // the shares of all ranks on this rank's host
  uint32_t hosts;         // that have a rank
  HostName *host_of;      // for each rank; on rank 0 only, and only with MPI
  double silence_seconds; // after which a rank is lost
} Ranks;

// It ends the program if the ranks cannot work together.
Ranks ranks_start(void);
// If a rank is silent, this ends the whole job with rank 0's `status`, and does not return.
void ranks_end(const Ranks *ranks, ExitStatus status);
uint32_t ranks_own_cpus(void); // for a command that runs alone

// Every rank calls these together.
// Whether `ok` holds on all ranks. If not, each gets the error of the first rank that failed.
bool ranks_agree(const Ranks *ranks, bool ok, Error *error);
void ranks_share(const Ranks *ranks, void *data, size_t size); // from rank 0
// Each rank gives its bytes, and gets those of all ranks that are not lost, in any order.
void ranks_join_bytes(const Ranks *ranks, Bytes *bytes);
// Rank 0 names a file that it changes twice a second, or NULL. A rank that cannot hear rank 0, but sees this file
// change, knows that the fault is its own link's, and does not end the job.
void ranks_share_heartbeat(const Ranks *ranks, const char *path);

void ranks_send(int rank, const Bytes *message); // without waiting
// Takes a message from any rank if one has come, and gives the sender; or else -1, without waiting.
int ranks_receive(const Ranks *ranks, Bytes *message);

// For rank 0. A rank that is lost stays so, and its messages are dropped.
int ranks_lost_count(void);
bool ranks_is_lost(int rank);
// Whether the fault seems to be rank 0's own link: there are several other hosts, and all their ranks are lost.
bool ranks_is_cut_off(const Ranks *ranks);
