// The comments of the YAML that `import` prints. No text from a user's file can end a comment or a string.
#pragma once
#include <stdio.h>

// Prints `text`, escaped, between two texts of our own.
void comments_print_between(FILE *out, const char *before, const char *text, const char *after);
void comments_print_remarked(FILE *out, const char *line, const char *remark);
// Adds a name to an indented list that wraps. `column` starts at 0, and the caller ends the last line.
void comments_print_item(FILE *out, const char *name, size_t *column);
