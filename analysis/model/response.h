// A model of how the errors of a simulation depend on some unknowns, and the regression on that model.
// Errors and unknowns are logarithms. Each unknown adds a curve to each error, which is straight between its knots.
//
// An estimate leaves most unknowns at home. Its cost is minus the logarithm of its posterior probability, by Laplace's
// approximation. Errors follow Student's t, so an outlier counts little, and their scale is estimated with the rest.
// An unknown that moves pays for its entry, for its distance from home, and for how finely it had to be tuned.
#pragma once
#include "sim/base/arena.h"

enum { UNKNOWN_LIMIT = 256, ERROR_GROUP_LIMIT = 256, KNOT_LIMIT = 12 };

// Its position is the logarithm of its value plus `shift`.
typedef struct {
  double low;
  double high;
  double home;
  double spread;     // how far from home it is expected to be, if it moves at all
  double entry_cost; // the logarithm of the odds against its moving
  double shift;
  bool is_whole;   // its value is an integer
  bool is_binary;  // its value is probably a power of two
  double odd_cost; // what it then pays for any other value
  size_t knot_count;
  double knots[KNOT_LIMIT]; // rising positions, of which home is one
  double *effects;          // for each knot, what it adds to each error; 0 at home
} Unknown;

typedef struct {
  Unknown *unknowns;
  size_t unknown_count;
  size_t error_count;
  size_t group_count;
  const uint32_t *groups; // for each error. Those of a group have one scale
  const double *noise;    // for each error, a variance that it has besides
  const double *shares;   // for each error, how much of an independent one it counts as, up to 1
  const bool *is_hidden;  // for each error, whether the regression must not see it; or NULL
  double *at_home;        // the errors with all unknowns at home
  double *room;           // for the regression
} Response;

typedef struct {
  double positions[UNKNOWN_LIMIT];
  double variances[ERROR_GROUP_LIMIT]; // the square of each group's scale
  double cost;
} Estimate;

// Allocates `at_home`, `room` and the unknowns' effects, once the counts are set.
void response_allocate(Arena *arena, Response *response);
// Shifts the model so that it gives these errors at these positions.
void response_anchor(Response *response, const double *positions, const double *errors);
static inline double *response_effects(const Response *response, size_t unknown, size_t knot) {
  return response->unknowns[unknown].effects + knot * response->error_count;
}

double response_slope(const Response *response, size_t unknown, double position, size_t error);

static inline bool response_is_moved(const Response *response, const Estimate *estimate, size_t unknown) {
  return estimate->positions[unknown] != response->unknowns[unknown].home;
}

// What the entries and the distances from home cost, whatever the errors.
double response_prior_cost(const Response *response, const double *positions);
// Finds the variances and the cost of the estimate's positions. `errors` are the true ones there, or NULL.
void response_assess(const Response *response, const double *errors, Estimate *estimate);
// Moves the unknowns that are not at home to where the cost is least, and rounds those that are whole.
void response_refine(const Response *response, Estimate *estimate);

// An unknown that could leave home.
typedef struct {
  size_t unknown;
  double position;
  double gain; // in cost, to first order, if those that have moved adjust to it
} Entrant;

// Fills one for each unknown at home that would lessen the errors, the best first, and gives their number.
size_t response_entrants(const Response *response, const Estimate *estimate, Entrant *entrants);

// Fills a triangle with the inverse of the covariance of all positions, in which their spreads have no part. Where a
// curve bends, `flattest` gets the diagonal that its flatter side would give.
void response_information(const Response *response, const Estimate *estimate, double *information, double *flattest);
// Adds what its spread says to an unknown's own entry there. The triangle can then be factored, in spite of rounding.
void response_add_spread(const Unknown *unknown, double *diagonal);
