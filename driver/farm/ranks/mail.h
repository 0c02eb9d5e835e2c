// Letters between ranks. Nothing here waits for another rank, not even for the rest of a letter that has begun to
// arrive. Any thread may call these.
#pragma once
#include "driver/store/rows/bytes.h"

typedef enum {
  MAIL_PULSE,     // says only that its sender is alive, and is not delivered
  MAIL_FARM,      // of ranks_send
  MAIL_VOTE,      // to rank 0: the sender's error, or nothing; or its part of ranks_join_bytes
  MAIL_SHARE,     // from rank 0
  MAIL_DISMISSAL, // from rank 0 to a rank that it has taken for lost
  MAIL_ROLL_CALL, // from rank 0 at the end, and back
  MAIL_KINDS
} MailKind;

void mail_start(int ranks);
void mail_end(void);

void mail_send(int rank, MailKind kind, const void *data, size_t size);
// Moves the oldest letter of this kind to `bytes`, and gives its sender; or -1 if none has come.
int mail_take(MailKind kind, Bytes *bytes);
// Whether a letter of this kind has been collected. It calls no MPI.
bool mail_has(MailKind kind);
// Takes in all that has come, and moves on what is being sent.
void mail_collect(void);

// Both tell what has happened since they were last called for this rank.
bool mail_has_heard_from(int rank);
bool mail_has_sent_to(int rank);
