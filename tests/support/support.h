// What every test program needs: cmocka, and scratch files that go away when the program ends.
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#include <cmocka.h>

#define assert_contains(text, part)                                                                                    \
  do {                                                                                                                 \
    if (!strstr((text), (part))) fail_msg("'%s' lacks '%s'", (text), (part));                                          \
  } while (0)

// A path in this program's scratch folder. Folders on the way to it are made.
const char *scratch_path(const char *name);
// Writes `text` there and returns the path.
const char *scratch_file(const char *name, const char *text);
off_t scratch_size(const char *path);
void scratch_flip_bit(const char *path, off_t offset); // of that byte; a second call undoes it
