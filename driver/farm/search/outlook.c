#include "driver/farm/search/outlook.h"

#include "analysis/model/portable.h"
#include "sim/base/bits.h"
#include <math.h>
#include <string.h>

// Widens the doubt about a goal. A smooth model is too sure of itself where a new bottleneck sets in.
static const double BOLDNESS = 1.5;
static const double DOUBT_WORTH = 1e-12; // of a design that promises no gain, so that the least known come first

static size_t failure_model(const History *history) { return history->targets.list.count; }

bool outlook_learns(const History *history, size_t model) {
  return model == failure_model(history) ? history->measured < history->trials.count
                                         : history->targets.list.items[model].is_simulated;
}

Examples outlook_examples(Arena *arena, const History *history, size_t model, TrialNumbers trials) {
  size_t width = history->kinds.count;
  size_t count = 0;
  double *inputs = arena_alloc(arena, trials.count * width, sizeof *inputs);
  double *response = arena_alloc(arena, trials.count, sizeof *response);
  for (size_t i = 0; i < trials.count; i++) {
    const Trial *trial = &history->trials.items[trials.items[i]];
    if (model == failure_model(history))
      response[count] = trial->has_numbers ? -1 : 1;
    else if (trial->has_numbers)
      response[count] =
          history_cost(history, model, trial->numbers[model]) - history_offset(history, model, trial->forecasts[model]);
    else
      continue;
    memcpy(inputs + count++ * width, trial->inputs, width * sizeof *inputs);
  }
  return (Examples){count, inputs, response};
}

void outlook_start(Outlook *outlook, Arena *arena, History *history, const Tuning *tunings, TrialNumbers trials,
                   Frontier *frontier) {
  *outlook = (Outlook){arena, history, failure_model(history) + 1, .frontier = frontier};
  for (size_t model = 0; model < outlook->model_count; model++)
    if (tunings[model].curves)
      outlook->models[model] = process_fit(arena, &tunings[model], outlook_examples(arena, history, model, trials));
}

static double find_score(const Outlook *outlook, const Prediction *predictions) {
  size_t goal_count = outlook->history->targets.goal_count;
  double means[SEARCH_GOAL_LIMIT];
  double deviations[SEARCH_GOAL_LIMIT];
  double excess = 0;
  double chance = 1;
  double doubt = 0;
  for (size_t model = 0; model < outlook->model_count; model++) {
    Prediction prediction = predictions[model];
    if (model < goal_count) {
      means[model] = prediction.mean;
      doubt += deviations[model] = BOLDNESS * sqrt(prediction.variance);
    } else if (prediction.link) {
      chance *= normal_below(-prediction.mean / sqrt(prediction.variance + process_noise(&outlook->models[model])));
    } else {
      excess += fmax(prediction.mean, 0);
    }
  }
  if (excess > 0) return -excess;
  if (!outlook->history->front.count) return chance;
  return chance * (frontier_gain(outlook->frontier, means, deviations) + DOUBT_WORTH * (doubt + DOUBT_WORTH));
}

static Prediction predict(Arena *arena, const Process *process, const double *inputs) {
  Prediction prediction = {0};
  if (!process->count) return prediction;
  prediction.link = arena_alloc(arena, process->count + REMEMBERED_PICKS, sizeof(double));
  prediction.mean = process_mean(process, inputs, prediction.link);
  prediction.variance = process_variance(process, inputs, prediction.link);
  return prediction;
}

Prospect *outlook_assess(Outlook *outlook, const uint64_t *design) {
  History *history = outlook->history;
  size_t width = history->kinds.count;
  double forecasts[TARGET_LIMIT];
  if (!targets_forecast(&history->targets, design, forecasts) || !footprints_fit(&history->footprints, design, false))
    return NULL;
  for (size_t i = 0; i < history->targets.list.count; i++)
    if (isnan(forecasts[i]) && !history->targets.list.items[i].is_simulated) return NULL;
  Prospect *prospect = arena_alloc(outlook->arena, 1, sizeof *prospect);
  prospect->design = memcpy(arena_alloc(outlook->arena, width, sizeof *design), design, width * sizeof *design);
  prospect->inputs = arena_alloc(outlook->arena, width, sizeof(double));
  prospect->predictions = arena_alloc(outlook->arena, outlook->model_count, sizeof(Prediction));
  history_place(history, design, prospect->inputs);
  for (size_t model = 0; model < outlook->model_count; model++) {
    prospect->predictions[model] = predict(outlook->arena, &outlook->models[model], prospect->inputs);
    if (model != failure_model(history))
      prospect->predictions[model].mean += history_offset(history, model, forecasts[model]);
  }
  outlook_renew(outlook, prospect);
  return prospect;
}

// One more step of Cholesky's factorisation, as if the pick were an example.
static void see_pick(const Process *process, Prediction *own, const double *inputs, const Prediction *pick,
                     const double *pick_inputs, size_t number) {
  double *with_picks = own->link + process->count;
  double covariance = process_covariance(process, inputs, own->link, pick_inputs, pick->link) -
                      portable_dot(with_picks, pick->link + process->count, number);
  with_picks[number] = covariance / sqrt(pick->variance + process_noise(process));
  own->variance = fmax(own->variance - with_picks[number] * with_picks[number], 0);
}

void outlook_renew(const Outlook *outlook, Prospect *prospect) {
  for (size_t number = prospect->picks_seen; number < min64(outlook->pick_count, REMEMBERED_PICKS); number++)
    for (size_t model = 0; model < outlook->model_count; model++)
      if (outlook->models[model].count)
        see_pick(&outlook->models[model], &prospect->predictions[model], prospect->inputs,
                 &outlook->picks[number]->predictions[model], outlook->picks[number]->inputs, number);
  prospect->picks_seen = outlook->pick_count;
  prospect->score = find_score(outlook, prospect->predictions);
}

void outlook_believe(Outlook *outlook, const Prospect *pick) {
  double costs[SEARCH_GOAL_LIMIT];
  size_t goal_count = outlook->history->targets.goal_count;
  if (outlook->pick_count < REMEMBERED_PICKS) outlook->picks[outlook->pick_count] = pick;
  outlook->pick_count++;
  for (size_t model = goal_count; model < outlook->model_count; model++)
    if (pick->predictions[model].mean > 0) return;
  for (size_t goal = 0; goal < goal_count; goal++) costs[goal] = pick->predictions[goal].mean;
  frontier_add(outlook->frontier, costs);
}
