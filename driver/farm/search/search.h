// Chooses the designs of each round from the rows of the rounds before, by Bayesian optimisation.
// The choice depends on the job and on those rows alone, and not on the budget, which only cuts the last round short.
// So a search with a larger budget begins with the very designs of a smaller one.
#pragma once
#include "driver/farm/search/outlook.h"
#include "driver/store/rows/row.h"

typedef struct {
  History history;
  Tuning tunings[MODEL_LIMIT]; // each goes on from where the last round left it
  uint32_t round;              // the last that was chosen
  uint64_t chosen;             // designs
  uint64_t next_draw;          // for a random design that seems able to run
  uint64_t next_resort;        // for any random design that is left
  Value *rows;                 // of the design whose rows are coming in
  Arena row_words;
  bool rows_are_ok;
} Search;

// Checks the goals and constraints. The space has a lattice. The search must stay where it is.
bool search_open(Search *search, const Space *space, Error *error);
// The designs in the round that follows so many.
uint64_t search_round_size(const JobSearch *job, uint64_t done);
// Puts the next round's designs into the lattice. False if `must_stop`, which may be NULL, ended that.
bool search_choose(Search *search, bool (*must_stop)(void));
// Takes each row of the round, in their order.
void search_learn(Search *search, uint64_t number, EncodedRow row);
