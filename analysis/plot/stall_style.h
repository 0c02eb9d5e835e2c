// Each use of an issue slot has one colour and one mark, so that a reader learns them once for all figures.
#pragma once

typedef struct {
  const char *name; // "issued", a cause of stalls without its stall_, or "other"
  const char *colour;
  char mark; // in text
} StallStyle;

// NULL for a cause that this version does not know, which then counts among the "other".
const StallStyle *stall_style_find(const char *name);
