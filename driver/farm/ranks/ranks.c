// MPI's collective calls would wait for ever for a silent rank. So ranks agree by letters to and from rank 0, which
// stops waiting for a rank once the watch has found it silent.
#include "driver/farm/ranks/ranks.h"

#include "driver/farm/ranks/guard.h"
#include "driver/farm/ranks/join.h"
#include "driver/farm/ranks/mail.h"
#include "driver/farm/ranks/watch.h"
#include "driver/process/clock.h"
#include "driver/process/launcher.h"
#include "driver/process/stop.h"
#include <assert.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static const double LOOK_SECONDS = 0.0005; // between looks for a letter
static const double MPI_START_SECONDS = 5; // that MPI may take to start or end, beyond the limit of silence

uint32_t ranks_own_cpus(void) { return join_own_cpus(); }

Ranks ranks_start(void) {
  uint32_t cpus = ranks_own_cpus();
  Ranks ranks = {.has_mpi = launcher_has_mpi(), .count = 1, .cpus = cpus, .host_cpus = cpus, .hosts = 1};
  Error error;
  if (!watch_read_limit(&ranks.silence_seconds, &error)) _exit((int)command_fail(EXIT_BAD_INPUT, &error));
  stop_set_grace(watch_stop_seconds(ranks.silence_seconds));
  if (!ranks.has_mpi) return ranks;
  guard_start(ranks.silence_seconds + MPI_START_SECONDS);
  join_ranks(&ranks);
  mail_start(ranks.count);
  watch_start(&ranks);
  return ranks;
}

static void await_letter(MailKind kind, Bytes *letter) {
  while (mail_take(kind, letter) < 0) clock_sleep(LOOK_SECONDS);
}

// What rank 0 has of the letters that it awaits, one from each other rank.
typedef struct {
  MailKind kind;
  bool (*is_excused)(int rank);
  bool *has_answered; // for each rank
  int awaited;        // the lowest rank that may still answer
  Bytes letter;       // the latest
} Answers;

static Answers answers_start(const Ranks *ranks, MailKind kind, bool (*is_excused)(int rank)) {
  Answers answers = {kind, is_excused, calloc((size_t)ranks->count, sizeof(bool)), .awaited = 1};
  guard_require(answers.has_answered);
  return answers;
}

// Waits for the next answer, and gives its sender. If no more are awaited, it frees `answers` and gives 0.
static int answers_next(const Ranks *ranks, Answers *answers) {
  while (answers->awaited < ranks->count) {
    if (answers->has_answered[answers->awaited] || answers->is_excused(answers->awaited)) {
      answers->awaited++;
      continue;
    }
    int rank = mail_take(answers->kind, &answers->letter);
    if (rank < 0) clock_sleep(LOOK_SECONDS);
    if (rank < 0 || answers->is_excused(rank)) continue;
    answers->has_answered[rank] = true;
    return rank;
  }
  bytes_free(&answers->letter);
  free(answers->has_answered);
  return 0;
}

// MPI_Finalize waits for all ranks, so rank 0 first asks who is there. It also asks lost ranks, which may have woken.
static void call_roll(const Ranks *ranks, ExitStatus status) {
  int present = 1;
  for (int rank = 1; rank < ranks->count; rank++) mail_send(rank, MAIL_ROLL_CALL, NULL, 0);
  for (Answers answers = answers_start(ranks, MAIL_ROLL_CALL, watch_is_silent); answers_next(ranks, &answers);)
    present++;
  if (present < ranks->count) {
    command_note("the run is over; as a rank is silent, the launcher is told to abort it, with status %d", (int)status);
    guard_abort(status);
  }
  for (int rank = 1; rank < ranks->count; rank++) mail_send(rank, MAIL_ROLL_CALL, NULL, 0);
}

static void answer_roll(void) {
  Bytes letter = {0};
  await_letter(MAIL_ROLL_CALL, &letter);
  mail_send(0, MAIL_ROLL_CALL, NULL, 0);
  await_letter(MAIL_ROLL_CALL, &letter);
  bytes_free(&letter);
}

// All ranks end together, however long rank 0 writes: a launcher may give up on those that stay behind.
void ranks_end(const Ranks *ranks, ExitStatus status) {
  if (!ranks->has_mpi) return;
  if (ranks->rank)
    answer_roll();
  else
    call_roll(ranks, status);
  guard_set_status(status);
  watch_end();
  mail_end();
  guard_enter();
  MPI_Finalize();
  guard_leave();
  free(ranks->host_of);
}

// Other ranks have a lost rank's points. It must not leave before they are done, or the launcher would end them.
static void retire_if_dismissed(const Ranks *ranks) {
  if (!mail_has(MAIL_DISMISSAL)) return;
  stop_set_deadline(INFINITY);
  ranks_end(ranks, EXIT_DONE);
  _exit(EXIT_DONE);
}

void ranks_share(const Ranks *ranks, void *data, size_t size) {
  if (!ranks->rank) {
    for (int rank = 1; rank < ranks->count; rank++)
      if (!watch_is_lost(rank)) mail_send(rank, MAIL_SHARE, data, size);
    return;
  }
  Bytes letter = {0};
  for (; mail_take(MAIL_SHARE, &letter) < 0; clock_sleep(LOOK_SECONDS)) retire_if_dismissed(ranks);
  assert(letter.size == size);
  memcpy(data, letter.data, size);
  bytes_free(&letter);
}

static bool count_votes(const Ranks *ranks, bool ok, Error *error) {
  int first = ok ? ranks->count : 0; // that failed
  Answers answers = answers_start(ranks, MAIL_VOTE, watch_is_lost);
  for (int rank; (rank = answers_next(ranks, &answers));) {
    if (!answers.letter.size || rank > first) continue;
    first = rank;
    memcpy(error, answers.letter.data, sizeof *error);
    error_append(error, " (on rank %d)", rank);
  }
  return first == ranks->count;
}

bool ranks_agree(const Ranks *ranks, bool ok, Error *error) {
  if (ranks->rank)
    mail_send(0, MAIL_VOTE, error, ok ? 0 : sizeof *error);
  else
    ok = count_votes(ranks, ok, error);
  ranks_share(ranks, &ok, sizeof ok);
  if (!ok) ranks_share(ranks, error, sizeof *error);
  return ok;
}

void ranks_join_bytes(const Ranks *ranks, Bytes *bytes) {
  if (ranks->rank) {
    mail_send(0, MAIL_VOTE, bytes->data, bytes->size);
  } else {
    for (Answers answers = answers_start(ranks, MAIL_VOTE, watch_is_lost); answers_next(ranks, &answers);)
      bytes_add(bytes, answers.letter.data, answers.letter.size);
  }
  size_t size = bytes->size;
  ranks_share(ranks, &size, sizeof size);
  bytes_extend(bytes, size - bytes->size);
  guard_require(!bytes->failed);
  ranks_share(ranks, bytes->data, size);
}

void ranks_share_heartbeat(const Ranks *ranks, const char *path) {
  char whole[PATH_MAX] = ""; // ranks may start in different folders
  if (ranks->count > 1 && path && !realpath(path, whole)) *whole = '\0';
  ranks_share(ranks, whole, sizeof whole);
  if (ranks->rank) watch_set_heartbeat(whole);
}

void ranks_send(int rank, const Bytes *message) {
  guard_require(!message->failed);
  mail_send(rank, MAIL_FARM, message->data, message->size);
}

int ranks_receive(const Ranks *ranks, Bytes *message) {
  if (ranks->count == 1) return -1;
  retire_if_dismissed(ranks);
  int rank = mail_take(MAIL_FARM, message);
  return rank > 0 && watch_is_lost(rank) ? -1 : rank;
}

int ranks_lost_count(void) { return watch_lost_count(); }
bool ranks_is_lost(int rank) { return watch_is_lost(rank); }

bool ranks_is_cut_off(const Ranks *ranks) {
  for (int rank = 1; rank < ranks->count; rank++)
    if (!watch_is_lost(rank) && strcmp(ranks->host_of[rank].text, ranks->host_of[0].text) != 0) return false;
  return ranks->hosts > 2 && watch_lost_count();
}
