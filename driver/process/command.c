// Parsing and help for any command, from its table of flags.
// Flags and operands may come in any order. A flag is never abbreviated, so that a new one breaks no script.
#include "driver/process/command.h"

#include <string.h>

static size_t count_flags(const Command *command) {
  size_t count = 0;
  while (command->flags && command->flags[count].name) count++;
  return count;
}

static const Flag *find_flag(const Command *command, const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (const Flag *flag = command->flags; flag && flag->name; flag++) {
    if (!strcmp(flag->name, name)) return flag;
    suggestion_offer(&suggestion, flag->name);
  }
  error_format(error, "'%s' has no option '%s'", command->name, name);
  if (!error_suggest(error, &suggestion)) error_append(error, "; see 'warpfarm %s --help'", command->name);
  return NULL;
}

// Takes the flag at words.items[*at], and moves *at to its value if that is the next word.
static bool parse_flag(const Command *command, Texts words, size_t *at, Arguments *arguments, Error *error) {
  const char *word = words.items[*at];
  bool is_joined = !strncmp(word, "-D", 2) && word[2] && word[2] != '='; // as compilers take -DNAME=VALUE
  const char *equals = is_joined ? word + 1 : strchr(word, '=');
  int name_length = is_joined ? 2 : (int)strcspn(word, "=");
  const Flag *flag = find_flag(command, arena_printf(arguments->arena, "%.*s", name_length, word), error);
  if (!flag) return false;
  Texts *values = &arguments->flags[flag - command->flags];
  if (values->count && flag->value && !flag->repeats) return error_set(error, "%s is given twice", flag->name);
  if (equals && !flag->value) return error_set(error, "%s takes no value", flag->name);
  const char *value = equals ? equals + 1 : word;
  if (flag->value && !equals) value = *at + 1 < words.count ? words.items[++*at] : "";
  if (flag->value && (!*value || !strcmp(value, "-") || !strncmp(value, "--", 2)))
    return error_set(error, "%s needs a value: %s %s", flag->name, flag->name, flag->value);
  values->items[values->count++] = value;
  return true;
}

static bool check_operands(const Command *command, Texts operands, Error *error) {
  if (operands.count < command->least_operands)
    error_format(error, "an argument is missing");
  else if (operands.count > command->most_operands)
    error_format(error, "unexpected argument '%s'", operands.items[command->most_operands]);
  else
    return true;
  error_append(error, "; usage: warpfarm %s %s", command->name, command->operands);
  return false;
}

bool command_parse(const Command *command, Texts words, Arguments *arguments, Error *error) {
  Arena *arena = arguments->arena;
  size_t flag_count = count_flags(command);
  arguments->operands = (Texts){.items = arena_alloc(arena, words.count, sizeof(char *))};
  arguments->flags = arena_alloc(arena, flag_count, sizeof(Texts));
  for (size_t i = 0; i < flag_count; i++) arguments->flags[i].items = arena_alloc(arena, words.count, sizeof(char *));
  bool flags_ended = false;
  for (size_t at = 0; at < words.count; at++) {
    const char *word = words.items[at];
    if (flags_ended || word[0] != '-' || !word[1])
      arguments->operands.items[arguments->operands.count++] = word;
    else if (!strcmp(word, "--"))
      flags_ended = true;
    else if (!strcmp(word, "--help") || !strcmp(word, "-h"))
      arguments->help = true;
    else if (!parse_flag(command, words, &at, arguments, error))
      return false;
  }
  return arguments->help || check_operands(command, arguments->operands, error);
}

static size_t flag_width(const Flag *flag) { return strlen(flag->name) + (flag->value ? 1 + strlen(flag->value) : 0); }

void command_print_help(const Command *command, FILE *out) {
  size_t count = count_flags(command);
  size_t width = 0;
  fprintf(out, "usage: warpfarm %s %s%s\n\n%s\n", command->name, command->operands, count ? " [OPTION]..." : "",
          command->summary);
  if (count) fputs("\nOptions:\n", out);
  for (size_t i = 0; i < count; i++)
    if (flag_width(&command->flags[i]) > width) width = flag_width(&command->flags[i]);
  for (size_t i = 0; i < count; i++) {
    const Flag *flag = &command->flags[i];
    fprintf(out, "  %s%s%s%*s  %s%s\n", flag->name, flag->value ? " " : "", flag->value ? flag->value : "",
            (int)(width - flag_width(flag)), "", flag->help, flag->repeats ? " (may be repeated)" : "");
  }
  fprintf(out, "\n%s", command->details);
}

const char *command_flag(const Arguments *arguments, size_t flag) {
  return arguments->flags[flag].count ? arguments->flags[flag].items[0] : NULL;
}
