// Every name that a job sets or reads, bound to what it means: a machine parameter, a kernel's, or a free variable.
// Each is a column of the result. All values that the job spells out are checked here, before any point runs.
#pragma once
#include "driver/job/inputs.h"

// An expression's last variable is the area, which `where` may read.
enum { VARIABLE_AREA = VARIABLE_LIMIT };

typedef struct {
  Mention name;
  ValueKind kind;        // of a derived free variable, it is VALUE_MISSING until variable_note has seen its values
  const Param *param;    // or NULL
  int32_t *kernel_index; // for each workload, its parameter of this name, or -1. It wins over `param`
  bool is_free, is_read; // a free variable must be read
  bool is_in_formula;    // of `derive` or `where`
  // Its value is the default, then in turn each of these that it has.
  Origin origin;
  Value fixed;
  const Column *cells;
  const Values *axis;
  const Expr *formula;
  // What a file must know before it stores the first value.
  Words words;
  bool has_negative;
} Variable;

typedef struct {
  Variable *items; // from `points`, the axes, the derived in their order, the fixed, and those that are only read
  size_t count;
  const Expr *where; // or NULL
  bool reads_area;
} Variables;

bool variables_bind(const Job *job, Inputs *inputs, Variables *variables, Error *error);

// Whether the variable has a value in the rows of this workload.
bool variable_applies(const Variable *variable, size_t workload);
// Gives the value the variable's kind if it can have it, so that 1e6 is an integer.
Value variable_convert(const Variable *variable, Value value);
// Checks the value against the parameter that it is for in this workload, and stores a machine's.
bool variable_apply(const Variable *variable, const Inputs *inputs, size_t workload, Value value, Machine *machine,
                    Error *error);
// Records that the value occurs. It fails if a free variable has both words and numbers.
bool variable_note(Arena *arena, Variable *variable, Value value, Error *error);
