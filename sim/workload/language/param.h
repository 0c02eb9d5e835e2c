// A parameter of a written kernel or of a CUDA source, as users see it.
#pragma once
#include "sim/base/expr.h"

typedef struct {
  const char *name;
  const char *description;
  Value fallback; // VALUE_INTEGER or VALUE_WORD, which is also the parameter's kind
  int64_t least;  // of an integer
  int64_t most;   // of an integer
  bool is_macro;  // of a CUDA source. It has no default, so `fallback` gives only its kind, which may be VALUE_REAL
} KernelParam;
