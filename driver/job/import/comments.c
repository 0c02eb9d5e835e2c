#include "driver/job/import/comments.h"

#include "sim/io/unicode.h"
#include <string.h>

enum { REMARK_COLUMN = 30, LIST_COLUMNS = 100 };

// With YAML's escapes for what it takes as a line break, or does not allow in a file.
static void print_text(FILE *out, const char *text) {
  for (size_t size; *text; text += size ? size : 1) {
    int32_t code;
    size = unicode_decode(text, &code);
    if (!size || code < ' ' || (code >= 0x7f && code < 0xa0))
      fprintf(out, "\\x%02X", size ? (unsigned)code : (unsigned char)*text);
    else if (code == 0x2028 || code == 0x2029 || code == 0xfeff || code == 0xfffe || code == 0xffff)
      fprintf(out, "\\u%04X", (unsigned)code);
    else if (code == '"' || code == '\\')
      fprintf(out, "\\%c", *text);
    else
      fwrite(text, 1, size, out);
  }
}

void comments_print_between(FILE *out, const char *before, const char *text, const char *after) {
  fputs(before, out);
  print_text(out, text);
  fputs(after, out);
}

void comments_print_remarked(FILE *out, const char *line, const char *remark) {
  fprintf(out, "%-*s", REMARK_COLUMN, line);
  comments_print_between(out, " # ", remark, "\n");
}

void comments_print_item(FILE *out, const char *name, size_t *column) {
  if (*column && *column + strlen(name) > LIST_COLUMNS) {
    fputc('\n', out);
    *column = 0;
  }
  comments_print_between(out, *column ? " " : "#     ", name, "");
  *column += (*column ? 1 : 6) + strlen(name);
}
