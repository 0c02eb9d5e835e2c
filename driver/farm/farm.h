// Spreads the rows of a shard over ranks and their threads.
#pragma once
#include "driver/farm/dealer.h"
#include "driver/farm/progress.h"
#include "driver/farm/ranks/ranks.h"
#include "driver/store/journal/journal.h"

typedef struct {
  const Ranks *ranks;
  Work work;
  Dealer *dealer; // on rank 0 only
} Farm;

// The time between a rank's reports that keeps rank 0 well within what it can serve.
double farm_pace_seconds(int ranks);

// Rank 0 leads and all others follow. Both return when the journal has every row below `end`, or the run was asked to
// stop, or after an error on any rank.
bool farm_lead(const Farm *farm, Journal *journal, uint64_t end, Progress *progress, Error *error);
void farm_follow(const Farm *farm);
