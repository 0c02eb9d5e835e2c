// As in GPGPU-Sim, a file is a run of words, whatever its lines. A # starts a comment, and double quotes hold a value
// with blanks or line ends. Beyond what GPGPU-Sim takes, any option may lack its value, as in the list that it prints.
#include "driver/job/import/gpgpusim/options.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  const char *path;
  const char *next;
  size_t line;
} Scanner;

Option *options_find(const Options *options, const char *name) {
  for (size_t i = options->count; i--;)
    if (!strcmp(options->items[i].name, name)) return &options->items[i];
  return NULL;
}

// A file that was pasted from a web page has no-break spaces.
static size_t blank_bytes(const char *text) {
  return !strncmp(text, "\xc2\xa0", 2) ? 2 : *text && strchr(" \t\n\v\f", *text);
}

static void skip_blanks_and_comments(Scanner *scanner) {
  while (blank_bytes(scanner->next) || *scanner->next == '#') {
    scanner->line += *scanner->next == '\n';
    scanner->next += *scanner->next == '#' ? strcspn(scanner->next, "\n") : blank_bytes(scanner->next);
  }
}

static const char *read_word(Arena *arena, Scanner *scanner) {
  const char *start = scanner->next;
  while (*scanner->next && *scanner->next != '#' && !blank_bytes(scanner->next)) scanner->next++;
  return arena_printf(arena, "%.*s", (int)(scanner->next - start), start);
}

// The value loses its blanks, which mean nothing in any option that is read. NULL if the quote is not closed.
static const char *read_quoted(Arena *arena, Scanner *scanner) {
  const char *end = strchr(++scanner->next, '"');
  if (!end) return NULL;
  char *value = arena_alloc(arena, (size_t)(end - scanner->next) + 1, 1), *last = value;
  for (skip_blanks_and_comments(scanner); scanner->next < end; skip_blanks_and_comments(scanner))
    *last++ = *scanner->next++;
  return scanner->next++ == end ? value : NULL;
}

static bool is_at_option(const Scanner *scanner) {
  return *scanner->next == '-' && isalpha((unsigned char)scanner->next[1]);
}

static bool read_option(Arena *arena, Scanner *scanner, Option *option, Error *error) {
  *option = (Option){.value = "", .path = scanner->path, .line = scanner->line};
  bool is_option = is_at_option(scanner);
  option->name = read_word(arena, scanner);
  if (!is_option || strchr(option->name, '='))
    return error_set(error, "expected an option and one value, as in '-gpgpu_n_clusters 46', not '%.60s'",
                     option->name);
  skip_blanks_and_comments(scanner);
  if (is_at_option(scanner)) return true;
  option->value = *scanner->next == '"' ? read_quoted(arena, scanner) : read_word(arena, scanner);
  return option->value || error_set(error, "the quote after %.60s is not closed", option->name);
}

bool options_parse(Arena *arena, const char *path, const char *text, Options *options, Error *error) {
  Scanner scanner = {path, text, 1};
  for (skip_blanks_and_comments(&scanner); *scanner.next; skip_blanks_and_comments(&scanner)) {
    Option option;
    if (options->count == OPTION_LIMIT)
      return error_at(error, path, scanner.line, "there are more than %d options", OPTION_LIMIT);
    if (!read_option(arena, &scanner, &option, error)) return error_locate(error, path, option.line);
    *VECTOR_ADD(arena, *options, 1) = option;
  }
  return true;
}
