// What the steps of variables_bind share.
#pragma once
#include "driver/job/space/variables.h"

typedef struct {
  const Job *job;
  Inputs *inputs;
  Variables *variables;
  JobPlace place; // of the expression being parsed
  bool in_where;
} Binder;

// What a name may have been meant as, besides a parameter or a variable.
typedef enum { MEANT_AS_PARAMETER, MEANT_AS_HEADING, MEANT_AS_COLUMN } NameUse;

// The steps, in their order.
bool bind_points(Binder *binder, Error *error);
bool bind_settings(Binder *binder, Error *error);
bool bind_formulas(Binder *binder, Error *error);

// Whether the name is that of a label, of a metric, or of the rounds of a search.
bool binder_is_given_column(const Binder *binder, const char *name);

// Adds a variable, which is free if the name is no parameter.
Variable *binder_add(Binder *binder, Mention name, Origin origin, Error *error);
// The variable of this name. A parameter that the job reads but does not set becomes one here.
Variable *binder_require(Binder *binder, Mention name, NameUse use, Error *error);
// Checks and notes a value that the job spells out: for one workload, or for all if `only` is NULL.
bool binder_admit(const Binder *binder, Variable *variable, Value value, const uint32_t *only, Error *error);

// The known name that is nearest to this one.
Suggestion binder_suggest(const Binder *binder, const char *name, NameUse use);
// Always false.
bool binder_fail_unknown(const Binder *binder, const char *name, NameUse use, Error *error);
