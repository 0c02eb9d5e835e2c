// Numbers as profilers print them, in any locale: 5,773.25 or 5.773,25 or 5 773,25, and perhaps a unit after that.
// Only a number such as 1,100 can be read in two ways. The rest of its file decides it, or that it counts whole things.
#pragma once
#include <stdbool.h>

enum { NUMBER_TEXT_SIZE = 64 };

// What the numbers of a file that leave no doubt say about its decimal mark.
typedef struct {
  bool is_point;
  bool is_comma;
} DecimalMarks;

void number_observe(DecimalMarks *marks, const char *text);

typedef struct {
  double value;                // NaN for "n/a" and the like
  char doubtful_mark;          // the one mark of a number such as 1,100, which `value` takes for thousands; or 0
  char unit[NUMBER_TEXT_SIZE]; // what follows the digits
} Number;

// False if the text is no number.
bool number_read(const char *text, Number *number);
// Settles a doubtful mark, if that can be done without a guess. `is_whole` says that the value has no fraction.
bool number_settle(Number *number, DecimalMarks marks, bool is_whole);
