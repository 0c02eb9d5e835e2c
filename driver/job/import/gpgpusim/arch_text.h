// An imported arch as the text of an arch file.
#pragma once
#include "driver/job/import/gpgpusim/rules.h"
#include <stdio.h>

// Returns how many options it lists as not carried over, or only in part.
size_t arch_text_print(FILE *out, Arena *arena, const Options *options, const ImportedArch *arch);
