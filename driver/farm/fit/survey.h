// Keeps a response (analysis/model/response.h) true to the simulator round one machine, its centre.
// Simulations are dear, so a curve is measured again only where there is reason to doubt it.
#pragma once
#include "driver/farm/fit/trials.h"

// Where a machine is, and how far its simulations are from the measurements.
typedef struct {
  double positions[UNKNOWN_LIMIT];
  double *errors; // for each measurement
} Site;

typedef struct {
  Arena *arena;
  Runner *runner;
  const VariedSet *varied;
  Response response;
  Site centre;
  double *noise; // for each measurement, the variance that a slight change of the machine causes
  Uses *uses;    // for each row, what it has used at any centre
  bool is_sharp; // weak effects are simulated at each knot too
  double *base_errors;
  double
      *measured_at; // for each unknown and row, how far the row had drifted from the base when the curve was measured
} Survey;

// Simulates the base, and then measures all curves round home.
bool survey_start(Survey *survey, Error *error);
// The machine with the varied parameters at these positions.
Machine survey_machine(const Survey *survey, const double *positions);
// Fills the site's errors: of all rows, or of those that `rows` marks. A figure that is missing counts as far off.
bool survey_visit(Survey *survey, Site *site, const bool *rows, Error *error);
// The cost of a visited site, and the scales of its errors.
Estimate survey_assess(const Survey *survey, const Site *site);
// Makes a visited site the centre. If `measures`, the curves of the unknowns that moved are measured there.
bool survey_move(Survey *survey, const Site *site, bool measures, Error *error);
// Measures the curves again in the rows that have changed much since, and adds knots that could mend rows far off.
bool survey_refresh(Survey *survey, bool *has_measured, Error *error);
// Measures the curves of the unknowns that have moved again, with knots close to the centre, and at first the named
// ones.
bool survey_sharpen(Survey *survey, Error *error);
