// Keeps a file that a command writes from being one that it reads. No flag lifts this, not even --force.
#pragma once
#include "sim/base/error.h"

bool overwrite_is_same(const char *first, const char *second); // file or folder, under any names
// Fails if `path` is one of `inputs` under any name, or is part of a trace. Inputs may be NULL or name no file.
bool overwrite_check(const char *path, const char *const *inputs, size_t count, Error *error);
// For a file of text or a picture: fails also if `path` is a result, or cannot be written. It touches nothing.
bool overwrite_check_side_file(const char *path, const char *const *inputs, size_t count, Error *error);
// For the -o of a command that packs, which may be NULL. Only an empty file or an older packed one is replaced.
bool overwrite_check_packed(const char *output, const char *input, Error *error);
