// A command is one file that defines a Command, one line below, and one row in main.c.
// Its flags are a table, which yields their parsing, the suggestions for a mistyped one, and the help.
// Results go to standard output; progress and messages go to standard error.
#pragma once
#include "sim/base/words.h"
#include <stdio.h>

typedef enum {
  EXIT_DONE = 0,        // infeasible rows are results
  EXIT_ERROR = 1,       // while running
  EXIT_BAD_INPUT = 2,   // anything found before the first point
  EXIT_FAILED_ROWS = 3, // done, but some points failed
  EXIT_STOPPED = 75     // run again to resume
} ExitStatus;

typedef struct {
  const char *name;  // with its dashes; NULL ends a table
  const char *value; // what follows it, as the help shows it; NULL for a switch
  const char *help;
  bool repeats;
} Flag;

typedef struct {
  const char **items;
  size_t count;
} Texts;

typedef struct {
  Arena *arena; // for the command to use. When memory runs out there, the program says so and ends
  Texts operands;
  Texts *flags; // for each row of the command's flags, the values in the order given; a switch has its own name
  bool help;
} Arguments;

typedef struct {
  const char *name;
  const char *operands; // as the usage line shows them
  const char *summary;  // one line
  const char *details;  // for the command's own help: more text, and examples
  size_t least_operands;
  size_t most_operands;
  const Flag *flags; // or NULL
  ExitStatus (*run)(const Arguments *arguments);
} Command;

// `words` are those after the command's name. A value follows its flag after a blank or `=`; `--` ends the flags.
bool command_parse(const Command *command, Texts words, Arguments *arguments, Error *error);
void command_print_help(const Command *command, FILE *out);
// The value of a flag that does not repeat, or NULL.
const char *command_flag(const Arguments *arguments, size_t flag);

// These write one line to standard error, with its control characters spelled out.
ExitStatus command_fail(ExitStatus status, const Error *error); // gives EXIT_ERROR if memory or disk ran out
void command_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void command_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
void command_warn_all(const Words *warnings);
// fprintf for text that holds a user's names: of the control characters, only line ends and tabs stay as they are.
void command_print(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

extern const Command command_best;
extern const Command command_capture;
extern const Command command_compare;
extern const Command command_export;
extern const Command command_fit;
extern const Command command_import;
extern const Command command_list;
extern const Command command_pack;
extern const Command command_plot;
extern const Command command_probe;
extern const Command command_query;
extern const Command command_merge;
extern const Command command_report;
extern const Command command_run;
extern const Command command_show;
extern const Command command_sim;
extern const Command command_verify;
extern const Command command_status;
