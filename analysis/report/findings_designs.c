// The findings on designs: the best, the cheapest that is nearly as good, and the speed-ups against a baseline.
// Every comparison is between designs that ran on the same workloads.
#include "analysis/report/findings.h"

#include "analysis/query/baseline.h"
#include "analysis/table/mean.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OWN_BEST_LIMIT = 3 };              // of the designs that are best for some workload, so many are named
static const double NEARLY_AS_GOOD = 1.1; // as a ratio of the goal
static const double CLEARLY_BETTER = 1.02;
static const double LEAST_SAVING = 0.01; // as a share of the area or the energy

const char *findings_gain(const Study *study, double merit) {
  Arena *arena = study->arena;
  double ratio = exp(merit);
  if (!study->is_speed && !study->goal.is_max)
    return arena_printf(arena, "%s lower in %s than", prose_percent(arena, 1 - 1 / ratio), study->goal.column->name);
  if (!study->is_speed && ratio >= 2)
    return arena_printf(arena, "%s times as high in %s as", prose_number(arena, ratio), study->goal.column->name);
  if (!study->is_speed)
    return arena_printf(arena, "%s higher in %s than", prose_percent(arena, ratio - 1), study->goal.column->name);
  if (ratio >= 2) return arena_printf(arena, "%s times as fast as", prose_number(arena, ratio));
  return arena_printf(arena, "%s faster than", prose_percent(arena, ratio - 1));
}

const char *findings_change(const Study *study, double merit) {
  double ratio = exp(study->is_speed || study->goal.is_max ? merit : -merit);
  const char *verb = merit > 0 ? "gains" : "loses";
  if (ratio >= 2) return arena_printf(study->arena, "%s a factor of %s", verb, prose_number(study->arena, ratio));
  return arena_printf(study->arena, "%s %s", verb, prose_percent(study->arena, fabs(ratio - 1)));
}

static const char *settings(const Study *study, size_t row) {
  return arena_printf(study->arena, STRESS "%s" STRESS_END, prose_settings(study->arena, study->choices, row));
}

static const char *amount(const Study *study, const Column *column, size_t row) {
  return prose_amount(study->arena, column, column_real(column, row));
}

// "3.1 us on 400 mm2", with the goal's name in front unless it is speed.
static const char *goal_and_area(const Study *study, size_t row) {
  const Column *goal = study->goal.column, *area = sheet_column(&study->ranked, "area_mm2");
  const char *text = arena_printf(study->arena, "%s on %s", amount(study, goal, row), amount(study, area, row));
  return study->is_speed ? text : arena_printf(study->arena, "%s %s", goal->name, text);
}

static const char *describe_ties(const Study *study, size_t count, size_t smallest) {
  const char *others = prose_count(study->arena, count, "other");
  if (smallest == study->sorted.rows[0]) return arena_printf(study->arena, " It ties with %s, none smaller.", others);
  return arena_printf(study->arena, " It ties with %s; the smallest is %s.", others, settings(study, smallest));
}

static void add_winner(const Study *study, Phrases *found) {
  Arena *arena = study->arena;
  Rows sorted = study->sorted;
  size_t best = sorted.rows[0], smallest = best, ties = 0;
  const Column *area = sheet_column(&study->ranked, "area_mm2");
  for (size_t i = 0; i < sorted.count; i++) {
    if (!study_is_tie(study, sorted.rows[i], best)) continue;
    ties++;
    if (column_real(area, sorted.rows[i]) < column_real(area, smallest)) smallest = sorted.rows[i];
  }
  if (sorted.count == 1) {
    prose_add(arena, found, "There is one %s to rank%s%s: %s.", study->noun, study->choices.count ? ", " : "",
              study->choices.count ? settings(study, best) : "", goal_and_area(study, best));
  } else if (ties == sorted.count) {
    prose_add(arena, found, "All %s %s %s. The smallest is %s: %s.", prose_count(arena, ties, study->noun),
              study->designs.seeds ? "tie in" : "have the same", study->goal.column->name, settings(study, smallest),
              goal_and_area(study, smallest));
  } else {
    prose_add(arena, found, "The %s of %s is %s: %s.%s It is %s the %s.", study->is_speed ? "fastest" : "best",
              prose_count(arena, sorted.count, study->noun), settings(study, best), goal_and_area(study, best),
              ties > 1 ? describe_ties(study, ties - 1, smallest) : "",
              findings_gain(study, study_merit(study, best) - study_merit(study, sorted.rows[sorted.count - 1])),
              study->is_speed ? "slowest" : "worst");
  }
}

// Where speed is throughput, the design that takes the least time may be another.
static void add_shortest(const Study *study, Phrases *found) {
  const Column *time = sheet_column(&study->ranked, "time_us");
  size_t best = study->sorted.rows[0], least = best;
  for (size_t i = 0; i < study->sorted.count; i++)
    if (column_real(time, study->sorted.rows[i]) < column_real(time, least)) least = study->sorted.rows[i];
  const char *other = arena_printf(study->arena, " Then %s wins, with %s against %s.", settings(study, least),
                                   amount(study, time, least), amount(study, time, best));
  prose_add(study->arena, found, GOAL_THROUGHPUT_NOTE "%s", least == best ? "" : other);
}

// Gives the row that it names, or else the winner's.
static size_t add_smallest(const Study *study, Phrases *found) {
  const Column *area = sheet_column(&study->ranked, "area_mm2");
  size_t best = study->sorted.rows[0], smallest = best;
  for (size_t i = 0; i < study->front.count; i++) {
    size_t row = study->front.rows[i];
    if (study_merit(study, best) - study_merit(study, row) > log(NEARLY_AS_GOOD)) break;
    if (column_real(area, row) < column_real(area, smallest)) smallest = row;
  }
  double saved = 1 - column_real(area, smallest) / column_real(area, best);
  if (saved < LEAST_SAVING) return best;
  prose_add(study->arena, found, "The smallest within 10%% of the winner is %s: %s, which is %s less area.",
            settings(study, smallest), goal_and_area(study, smallest), prose_percent(study->arena, saved));
  return smallest;
}

// Energies compare only if the points do the same work, and then the goal is their time.
static void add_least_energy(const Study *study, size_t last_named, Phrases *found) {
  const Column *head = table_find(&study->ranked.table, "energy_uj");
  if (!head || !study->is_speed || study->goal.is_max) return;
  Arena scratch = arena_scratch(study->arena);
  Column energy = sheet_borrow(&study->ranked, head, &scratch);
  size_t best = study->sorted.rows[0], least = best;
  for (size_t row = 0; row < study->ranked.table.row_count; row++)
    if (column_real(&energy, row) < column_real(&energy, least)) least = row;
  double saved = 1 - column_real(&energy, least) / column_real(&energy, best);
  if (saved >= LEAST_SAVING)
    prose_add(study->arena, found, "The least energy goes to %s: %s in %s, which is %s less than the fastest needs.",
              least == last_named ? "that one too" : settings(study, least), amount(study, &energy, least),
              amount(study, study->goal.column, least), prose_percent(study->arena, saved));
  arena_free(&scratch);
}

static bool is_tie_on(const Study *study, size_t workload, size_t row, size_t other) {
  const Designs *designs = &study->designs;
  if (!designs->seeds) return false;
  const Column *goal = sheet_column(designs->seeds->points, study->goal.column->name);
  return spreads_overlap(
      seeds_spread(designs->seeds, goal, designs_point(designs, study->design_numbers[row], workload)),
      seeds_spread(designs->seeds, goal, designs_point(designs, study->design_numbers[other], workload)));
}

// The best design for one workload.
typedef struct {
  size_t workload;
  size_t row;
  double lead; // over the overall winner, as a difference of merits; 0 unless it is clear
} OwnWinner;

static OwnWinner find_winner_on(const Study *study, size_t workload) {
  size_t overall = study->sorted.rows[0];
  double overall_merit = study_merit_on(study, workload, overall);
  OwnWinner own = {workload, overall, 0};
  for (size_t i = 0; i < study->sorted.count; i++) {
    double lead = study_merit_on(study, workload, study->sorted.rows[i]) - overall_merit;
    if (lead > own.lead) own = (OwnWinner){workload, study->sorted.rows[i], lead};
  }
  if (own.lead <= log(CLEARLY_BETTER) || is_tie_on(study, workload, own.row, overall)) own.lead = 0;
  return own;
}

static int by_falling_lead(const void *left, const void *right) {
  const OwnWinner *a = left, *b = right;
  if (a->lead != b->lead) return a->lead > b->lead ? -1 : 1;
  return (a->workload > b->workload) - (a->workload < b->workload);
}

// It names the later workloads that have the same winner, and strikes them off.
static void add_own_winner(const Study *study, OwnWinner *first, const OwnWinner *end, Phrases *found) {
  Arena *arena = study->arena;
  const char *const *names = study->designs.workloads.items;
  Phrases others = {0};
  for (OwnWinner *other = first + 1; other < end; other++) {
    if (other->lead == 0 || other->row != first->row) continue;
    *VECTOR_ADD(arena, others, 1) = names[other->workload];
    other->lead = 0;
  }
  prose_add(arena, found, "On %s alone, %s is %s the overall winner.%s", names[first->workload],
            settings(study, first->row), findings_gain(study, first->lead),
            others.count ? arena_printf(arena, " It is also the best on %s.", prose_list(arena, others)) : "");
}

static void add_own_winners(const Study *study, Phrases *found) {
  size_t count = study->designs.workloads.count, named = 0;
  OwnWinner *winners = arena_alloc(study->arena, count, sizeof *winners);
  Phrases rest = {0};
  for (size_t i = 0; i < count; i++) winners[i] = find_winner_on(study, i);
  qsort(winners, count, sizeof *winners, by_falling_lead);
  for (OwnWinner *own = winners; own < winners + count; own++) {
    if (own->lead == 0) continue;
    if (named++ < OWN_BEST_LIMIT)
      add_own_winner(study, own, winners + count, found);
    else
      *VECTOR_ADD(study->arena, rest, 1) = study->designs.workloads.items[own->workload];
  }
  if (rest.count) prose_add(study->arena, found, "Other designs lead by less on %s.", prose_list(study->arena, rest));
}

static const char *why_nothing_is_ranked(const Designs *designs) {
  if (!designs->workloads.count) return "No point is ok";
  if (!designs->sheet.table.row_count && designs->unmet_count) return "No design meets the search's subject_to";
  return designs->sheet.table.row_count ? "The goal has no value" : "No design is ok on every workload";
}

// What the figures are means of, and what they leave out.
static void add_scope(const Study *study, Phrases *found) {
  Arena *arena = study->arena;
  const Designs *designs = &study->designs;
  Phrases scope = {0};
  if (study->sorted.count && designs->workloads.count > 1)
    prose_add(arena, &scope, "Figures are geometric means over %s.", prose_list(arena, designs->workloads));
  if (study->sorted.count && designs->seeds)
    prose_add(arena, &scope, "%s The spread of a %s over them is %s on average, and differences within it are ties.",
              seeds_sentence(designs->seeds), study->noun, prose_percent(arena, study->noise));
  const char *left_out = designs_left_out(designs, study->question.where);
  if (left_out) prose_add(arena, &scope, "%s", left_out);
  size_t without_goal = designs->sheet.table.row_count - study->ranked.table.row_count;
  if (without_goal)
    prose_add(arena, &scope, "Left out: %s without %s.", prose_count(arena, without_goal, study->noun),
              study->goal.column->name);
  if (study->unranked_workloads.count && designs->workloads.count)
    prose_add(arena, &scope, "No point of %s is ok, so the ranking leaves that out.",
              prose_list(arena, study->unranked_workloads));
  if (scope.count) prose_add(arena, found, "%s", prose_join(arena, scope, " "));
}

Phrases findings_best(const Study *study) {
  Phrases found = {0};
  if (study->sorted.count) {
    add_winner(study, &found);
    if (!study->is_goal_given && study->goal.is_max) add_shortest(study, &found);
    if (study->designs.workloads.count > 1) add_own_winners(study, &found);
    add_least_energy(study, add_smallest(study, &found), &found);
  } else {
    prose_add(study->arena, &found, "%s, so there is nothing to rank.", why_nothing_is_ranked(&study->designs));
  }
  add_scope(study, &found);
  return found;
}

// The least and the greatest speed-up of a design's workloads.
static void add_speedups_by_workload(const Study *study, size_t row, Phrases *found) {
  const Designs *designs = &study->designs;
  const Column *speedup = sheet_column(designs->points, "speedup");
  Mean mean = {0};
  size_t least = 0, most = 0;
  for (size_t i = 0; i < designs->workloads.count; i++) {
    double value = column_real(speedup, designs_point(designs, study->design_numbers[row], i));
    mean_add(&mean, value);
    if (value == mean.least) least = i;
    if (value == mean.most) most = i;
  }
  if (mean.most > CLEARLY_BETTER * mean.least)
    prose_add(study->arena, found, "With %s, the workloads' own speed-ups run from %.2f on %s to %.2f on %s.",
              settings(study, row), mean.least, designs->workloads.items[least], mean.most,
              designs->workloads.items[most]);
}

Phrases findings_baseline(const Study *study) {
  Arena *arena = study->arena;
  const char *baseline = study->question.baseline;
  Phrases found = {0};
  if (!baseline) return found;
  const Column *speedup = sheet_column(&study->ranked, "speedup");
  const Column *named = sheet_column(&study->ranked, baseline_name(arena, baseline));
  Value base = baseline_value(named, baseline);
  Mean mean = {0};
  size_t least = 0, most = 0;
  for (size_t row = 0; row < study->ranked.table.row_count; row++) {
    double value = column_real(speedup, row);
    if (!value_compare(column_get(named, row), base)) continue;
    mean_add(&mean, value);
    if (value == mean.least) least = row;
    if (value == mean.most) most = row;
  }
  if (!mean.count)
    prose_add(arena, &found, "No other %s has a speed-up against %s%s.", study->noun, baseline,
              study->designs.workloads.count > 1 ? " on every workload" : "");
  else if (mean.least == mean.most)
    prose_add(arena, &found, "Against %s, with all else the same, the speed-up is %.2f.", baseline, mean.most);
  else
    prose_add(arena, &found,
              "Against %s, with all else the same, the speed-up of the %s runs from %.2f (%s) to %.2f (%s). Its "
              "geometric mean is %.2f.",
              baseline, prose_count(arena, mean.count, arena_printf(arena, "other %s", study->noun)), mean.least,
              settings(study, least), mean.most, settings(study, most), mean_geometric(&mean));
  if (mean.count) add_speedups_by_workload(study, most, &found);
  return found;
}
