#include "sim/engine/extrapolate/chronicle.h"

// Two periods have the same traffic if it differs by this share, or by that share of the sectors accessed.
static const double PERIOD_TOLERANCE = 0.05, RARE_TRAFFIC = 0.002;

static uint64_t key_of(const Machine *machine, const Kernel *kernel, const Sketch *sketch) {
  uint64_t key = mix64(sketch->code) + sketch->data;
  for (WorkKind kind = 0; kind < WORK_COUNT; kind++) key = mix64(key + (uint64_t)(int64_t)sketch->work.of[kind]);
  for (size_t i = 0; machine->copies_fill_l2 && i < kernel->copy_count; i++)
    key = mix64(mix64(key + kernel->copies[i].address) + kernel->copies[i].bytes);
  return key;
}

// Leaves in an L2 what the launches at these places would. Only the last of them leave anything.
static void replay(const Chronicle *chronicle, size_t first, size_t end, L2 *l2) {
  const Outline *outlines = chronicle->outlines.items;
  size_t at = end;
  for (double new_lines = 0; at > first && new_lines < survey_turnover(chronicle->survey);)
    new_lines += outlines[--at].work.of[WORK_NEW_LINES];
  for (; at < end; at++) {
    survey_warm_copies(chronicle->survey, chronicle->program, outlines[at].kernel, l2);
    survey_warm(chronicle->survey, sketchbook_find(chronicle->book, outlines[at].kernel), outlines[at].lasting_block,
                outlines[at].blocks, l2);
  }
}

// Lets the shadow see what it has missed, and then the last launch.
static void survey_last(Chronicle *chronicle, uint32_t wave) {
  Survey *survey = chronicle->survey;
  size_t last = chronicle->outlines.count - 1;
  Outline *outline = &chronicle->outlines.items[last];
  replay(chronicle, last - chronicle->resting, last, &survey->shadow);
  chronicle->resting = 0;
  chronicle->is_at_rest = false;
  survey_launch(survey, chronicle->program, outline->kernel, sketchbook_find(chronicle->book, outline->kernel),
                outline->blocks, wave);
  outline->work = survey_work(survey, 0, outline->blocks);
  outline->lasting_block = survey_last_turnover(survey, 0, outline->blocks);
}

static bool has_settled(const Chronicle *chronicle, size_t end) {
  Work periods[2] = {0};
  for (size_t back = 0; back < 2 * chronicle->period; back++)
    work_add(&periods[back / chronicle->period], &chronicle->outlines.items[end - 1 - back].work, 1);
  double rare = RARE_TRAFFIC * periods[0].of[WORK_SECTORS];
  return is_near(periods[0].of[WORK_MISSES], periods[1].of[WORK_MISSES], PERIOD_TOLERANCE, rare) &&
         is_near(periods[0].of[WORK_WRITE_BACKS], periods[1].of[WORK_WRITE_BACKS], PERIOD_TOLERANCE, rare);
}

// Returns whether the launch at this place has the traffic of the one a period before.
static bool follow_period(Chronicle *chronicle, size_t place) {
  const Outline *outlines = chronicle->outlines.items;
  uint64_t *last_place = map_slot(chronicle->arena, &chronicle->last_places, outlines[place].key);
  if (!chronicle->period || outlines[place - chronicle->period].key != outlines[place].key) {
    chronicle->period = *last_place ? place + 1 - *last_place : 0;
    chronicle->streak = 0;
    chronicle->is_at_rest = false;
  }
  *last_place = place + 1;
  if (!chronicle->period) return false;
  size_t earlier = chronicle->streak++;
  if (!chronicle->is_at_rest && earlier && earlier % chronicle->period == 0)
    chronicle->is_at_rest = has_settled(chronicle, place);
  return chronicle->is_at_rest;
}

Outline chronicle_add(Chronicle *chronicle, const Kernel *kernel, uint32_t blocks, uint32_t wave) {
  const Machine *machine = chronicle->survey->machine;
  const Sketch *sketch = sketchbook_find(chronicle->book, kernel);
  Outline *outline = VECTOR_ADD(chronicle->arena, chronicle->outlines, 1);
  bool keeps_l1 = chronicle->outlines.count > 1 && sketch->work.of[WORK_LINES] == 0;
  *outline = (Outline){.kernel = kernel,
                       .key = key_of(machine, kernel, sketch),
                       .blocks = blocks,
                       .cache_kib = keeps_l1 ? outline[-1].cache_kib : occupancy_of(machine, kernel).cache_kib,
                       .lines = (double)sketch->sectors / LINE_SECTORS * blocks / kernel->blocks};
  if (follow_period(chronicle, chronicle->outlines.count - 1)) {
    outline->work = (outline - chronicle->period)->work;
    outline->lasting_block = (outline - chronicle->period)->lasting_block;
    chronicle->resting = chronicle->resting % chronicle->period + 1;
  } else {
    survey_last(chronicle, wave);
  }
  return *outline;
}

// Which SM would have had which lines is not known. So the L1s lose all that they hold, or nothing.
static void catch_up_l1s(Chronicle *chronicle, size_t first, size_t end, Gpu *gpu) {
  const Outline *outlines = chronicle->outlines.items;
  uint32_t cache_kib = outlines[chronicle->simulated - 1].cache_kib;
  double lines = 0;
  bool is_divided_anew = false;
  for (size_t at = first; at < end; at++) {
    bool is_repeated_later = *map_slot(chronicle->arena, &chronicle->last_places, outlines[at].key) != at + 1;
    if (!is_repeated_later) lines += outlines[at].lines;
    is_divided_anew |= outlines[at].cache_kib != cache_kib;
  }
  if (!is_divided_anew && lines <= (double)l1_lines_in(cache_kib) * (double)gpu->sms.count) return;
  for (size_t i = 0; i < gpu->sms.count; i++)
    if (gpu->sms.items[i]->l1.sets) l1_empty(&gpu->sms.items[i]->l1);
}

// Of the launches before the last that the GPU has missed, the first that matters. Periods only repeat.
static size_t first_missed(const Chronicle *chronicle, size_t periods) {
  size_t last = chronicle->outlines.count - 1;
  size_t span = periods * chronicle->period;
  bool only_repeats = chronicle->period && chronicle->streak + chronicle->period > last - chronicle->simulated;
  return only_repeats && last - chronicle->simulated > span ? last - span : chronicle->simulated;
}

void chronicle_catch_up(Chronicle *chronicle, Gpu *gpu) {
  size_t last = chronicle->outlines.count - 1;
  if (chronicle->simulated < last) {
    if (!gpu->crossbar.clusters) crossbar_allocate(&gpu->crossbar, &gpu->memory);
    replay(chronicle, first_missed(chronicle, 2), last, &gpu->crossbar.l2);
    catch_up_l1s(chronicle, first_missed(chronicle, 1), last, gpu);
  }
  chronicle->simulated = last + 1;
}

void chronicle_survey_last(Chronicle *chronicle, uint32_t wave) {
  if (chronicle->is_at_rest) {
    chronicle->resting--;
    survey_last(chronicle, wave);
  }
  chronicle->survey->sketch =
      sketchbook_find(chronicle->book, chronicle->outlines.items[chronicle->outlines.count - 1].kernel);
}
