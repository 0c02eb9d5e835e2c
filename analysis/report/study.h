// All that a report knows of a sweep: its designs ranked by one goal, and what each factor does to that goal.
// A design's merit is the logarithm of its goal, with the sign that makes more better.
#pragma once
#include "analysis/model/curve.h"
#include "analysis/query/designs.h"
#include "analysis/query/goals.h"
#include "analysis/query/no_effect.h"
#include "analysis/table/tally.h"

typedef struct {
  const char *where;    // a condition in SQL, or NULL
  const char *baseline; // NAME=VALUE, of the column `speedup` that the points have; or NULL
  GoalNames goals;      // without any, the goal is speed
} Question;

typedef struct {
  Arena *arena;
  Question question;

  // The points.
  Selection selection;
  const Sheet *points;        // those that were selected
  Phrases unranked_workloads; // which have no ok point, and so are no part of a design
  NoEffects no_effects;

  // The designs.
  Designs designs;
  Sheet ranked;              // the designs that have a value of the goal; a "row" below is one of these
  uint32_t *design_numbers;  // for each row, its row in designs.sheet
  const char *noun;          // for a row
  Columns choices;           // those that say which of the sweep's points a row is
  Goals goals;               // `goal` first, and then the rest that were asked for
  Goal goal;                 // it ranks the designs
  bool is_goal_given;        // if not, it is the speed
  bool is_speed;             // the goal is least time_us or most gops
  const Column *point_goals; // the goal's column of designs.points, if there are several workloads
  Rows sorted;               // by the goal, and then by area
  Rows front;                // of the goal and the area, in the same order

  double noise; // the mean spread of a merit over layout_seed; 0 if that is not swept

  // The model of the merits.
  Factors factors;
  Curves curves; // their parts are the workloads, if there are several
} Study;

// The result must stay where it is.
bool study_make(SqlTables tables, Question question, Study *study, Error *error);

// The goals that were asked for, or else the speed.
Goals study_asked_goals(const Study *study);
double study_merit(const Study *study, size_t row);
#define ALL_WORKLOADS SIZE_MAX
// Like `noise`, for the mean of the designs that have one value of the factor. That is steadier than a single design.
double study_noise_of(const Study *study, const Factor *factor, size_t workload);
Spread study_spread(const Study *study, size_t row); // of the goal
// Whether two rows have equal goals, or spreads that overlap.
bool study_is_tie(const Study *study, size_t row, size_t other);
// The merit of a row on one workload alone. There must be several.
double study_merit_on(const Study *study, size_t workload, size_t row);
// Whether the goal is speed, and the factor is known to have had no effect on that.
bool study_saw_no_effect(const Study *study, const Factor *factor);
// How often each word of a column occurs in the points.
Tally study_tally(const Study *study, const char *name);
