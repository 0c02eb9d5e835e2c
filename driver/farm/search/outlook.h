// What the models expect of a design that has not run, as one score: its expected gain, times the chance that it runs
// and keeps the constraints. A design that is known to break a constraint scores below 0, by how much it breaks it.
//
// Once a design is picked, its prediction is believed. That closes its part of the frontier and lessens the doubt about
// its neighbours, so the designs of one round differ. Scores then only fall, and each is renewed only when needed.
#pragma once
#include "driver/farm/search/frontier.h"
#include "driver/farm/search/history.h"

enum {
  MODEL_LIMIT = TARGET_LIMIT + 1, // the last is that of failure
  REMEMBERED_PICKS = 12           // later ones only close the frontier
};

typedef VECTOR(size_t) TrialNumbers;

// Whether there is something to learn: the target is simulated, or some trial has no numbers.
bool outlook_learns(const History *history, size_t model);
// What a model learns from these trials.
Examples outlook_examples(Arena *arena, const History *history, size_t model, TrialNumbers trials);

typedef struct {
  double mean;
  double variance;
  double *link; // whitened, with the examples and then with the picks
} Prediction;

typedef struct {
  uint64_t *design;
  double *inputs;
  Prediction *predictions; // for each model
  size_t picks_seen;
  double score;
} Prospect;

typedef struct {
  Arena *arena;
  History *history;
  size_t model_count;
  Process models[MODEL_LIMIT]; // without examples where there is nothing to learn
  Frontier *frontier;          // it outlives the outlook
  const Prospect *picks[REMEMBERED_PICKS];
  size_t pick_count;
} Outlook;

// Fits the models to some trials. `tunings` has one for each model, which is zeroed if it has nothing to learn.
void outlook_start(Outlook *outlook, Arena *arena, History *history, const Tuning *tunings, TrialNumbers trials,
                   Frontier *frontier);
// NULL if the design is known not to run.
Prospect *outlook_assess(Outlook *outlook, const uint64_t *design);
void outlook_renew(const Outlook *outlook, Prospect *prospect);
void outlook_believe(Outlook *outlook, const Prospect *pick); // its score is up to date
