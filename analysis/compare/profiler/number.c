#include "analysis/compare/profiler/number.h"

#include "sim/base/bits.h"
#include "sim/base/value.h"
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";
static const char *const NO_VALUES[] = {"", "-", "n/a", "(!) n/a", "nan", "-nan", "inf", "<INVALID>", "<OVERFLOW>"};
// Beside the comma and the point: blanks of three widths, and the Swiss apostrophes.
static const char *const THOUSANDS_MARKS[] = {" ", "\u00a0", "\u202f", "'", "\u2019"};

// A run of digits, and the mark before it: a comma, a point, a blank for any other, or 0 for the first run.
typedef struct {
  const char *digits;
  size_t count;
  char mark;
} DigitRun;

typedef struct {
  DigitRun runs[NUMBER_TEXT_SIZE];
  size_t count;
  const char *exponent; // where the runs end
  const char *end;      // of the exponent, which may be empty
} Spelling;

// The bytes of the mark at `text`, or 0 if it is none or no digit follows.
static size_t mark_size(const char *text) {
  if (*text == ',' || *text == '.') return isdigit((unsigned char)text[1]) != 0;
  for (size_t i = 0; i < LENGTH(THOUSANDS_MARKS); i++) {
    size_t size = strlen(THOUSANDS_MARKS[i]);
    if (!strncmp(text, THOUSANDS_MARKS[i], size) && isdigit((unsigned char)text[size])) return size;
  }
  return 0;
}

static const char *skip_exponent(const char *text) {
  if (*text != 'e' && *text != 'E') return text;
  const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
  return isdigit((unsigned char)*digits) ? digits + strspn(digits, DIGITS) : text;
}

static bool spell(const char *text, Spelling *spelling) {
  text += *text == '-' || *text == '+';
  if (!isdigit((unsigned char)*text)) return false;
  const char *start = text;
  spelling->count = 0;
  for (char mark = 0; spelling->count < LENGTH(spelling->runs);) {
    DigitRun run = spelling->runs[spelling->count++] = (DigitRun){text, strspn(text, DIGITS), mark};
    text += run.count;
    size_t size = mark_size(text);
    if (!size) break;
    mark = (char)(*text == ',' || *text == '.' ? *text : ' ');
    text += size;
  }
  spelling->exponent = text;
  spelling->end = skip_exponent(text);
  return spelling->end - start < NUMBER_TEXT_SIZE - 2;
}

// Whether the first `count` runs are a whole number with its thousands marked. In India the upper groups are pairs.
static bool is_grouped(const Spelling *spelling, size_t count) {
  const DigitRun *runs = spelling->runs;
  for (size_t i = 1; i < count; i++)
    if (runs[i].mark != runs[1].mark || !(runs[i].count == 3 || (runs[i].count == 2 && i + 1 < count))) return false;
  return count == 1 || (runs[0].count <= 3 && *runs[0].digits != '0');
}

static bool may_be_whole(const Spelling *spelling) {
  return is_grouped(spelling, spelling->count) && (spelling->count == 1 || spelling->exponent == spelling->end);
}

static bool may_have_fraction(const Spelling *spelling) {
  size_t last = spelling->count - 1;
  char mark = spelling->runs[last].mark;
  return last && mark != ' ' && mark != spelling->runs[last - 1].mark && is_grouped(spelling, last);
}

void number_observe(DecimalMarks *marks, const char *text) {
  Spelling spelling;
  if (!spell(text, &spelling) || may_be_whole(&spelling) == may_have_fraction(&spelling)) return;
  char mark = spelling.runs[spelling.count - 1].mark;
  if (mark == (may_be_whole(&spelling) ? ',' : '.')) marks->is_point = true;
  if (mark == (may_be_whole(&spelling) ? '.' : ',')) marks->is_comma = true;
}

// The window of Nsight Compute adds the count of instances in braces, and a baseline's change in parentheses.
static void copy_unit(const char *text, char unit[NUMBER_TEXT_SIZE]) {
  for (size_t i = 0; i < LENGTH(THOUSANDS_MARKS); i++)
    if (!strncmp(text, THOUSANDS_MARKS[i], strlen(THOUSANDS_MARKS[i]))) text += strlen(THOUSANDS_MARKS[i]);
  size_t size = strcspn(text, "{(");
  while (size && text[size - 1] == ' ') size--;
  snprintf(unit, NUMBER_TEXT_SIZE, "%.*s", (int)min64(size, NUMBER_TEXT_SIZE - 1), text);
}

bool number_read(const char *text, Number *number) {
  *number = (Number){.value = NAN};
  for (size_t i = 0; i < LENGTH(NO_VALUES); i++)
    if (!strcasecmp(text, NO_VALUES[i])) return true;
  Spelling spelling;
  if (!spell(text, &spelling) || !(may_be_whole(&spelling) || may_have_fraction(&spelling))) return false;
  char plain[NUMBER_TEXT_SIZE] = "";
  char *end = stpcpy(plain, *text == '-' ? "-" : "");
  for (size_t i = 0; i < spelling.count; i++) {
    if (i + 1 == spelling.count && !may_be_whole(&spelling)) *end++ = '.';
    end = mempcpy(end, spelling.runs[i].digits, spelling.runs[i].count);
  }
  memcpy(end, spelling.exponent, (size_t)(spelling.end - spelling.exponent));
  if (may_be_whole(&spelling) && may_have_fraction(&spelling)) number->doubtful_mark = spelling.runs[1].mark;
  copy_unit(spelling.end, number->unit);
  return text_to_real(plain, &number->value);
}

bool number_settle(Number *number, DecimalMarks marks, bool is_whole) {
  if (!number->doubtful_mark) return true;
  if (marks.is_point == marks.is_comma) return is_whole;
  if (marks.is_point != (number->doubtful_mark == '.')) return true;
  number->value /= 1000;
  return !is_whole;
}
