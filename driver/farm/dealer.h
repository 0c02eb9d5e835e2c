// Rank 0's choice of the rows that a rank gets next. One dealer lasts through all rounds of a search.
#pragma once
#include "driver/farm/protocol.h"

typedef struct Dealer Dealer;

// Its memory comes from the job's arena, and `work` must outlive it.
Dealer *dealer_start(const Work *work, int ranks);
void dealer_free(Dealer *dealer); // which may be NULL

void dealer_open(Dealer *dealer, Range rows);   // that nobody has held, after all others
void dealer_reopen(Dealer *dealer, Range rows); // that a rank has held and not run, before all others
void dealer_dismiss(Dealer *dealer, int rank);  // it is lost, so what was kept for it goes to others
// Fills the grant's ranges. `members` ranks are still at work.
void dealer_deal(Dealer *dealer, int rank, Demand wanted, int members, Grant *grant);
