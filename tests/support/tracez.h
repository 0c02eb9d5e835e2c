// Writes Accel-Sim's .tracez container.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// `text` is a grouped trace whose blocks have all their cluster lines. A chunk gets at most `chunk_lines` lines.
void tracez_write(const char *path, const char *text, size_t chunk_lines, bool with_dictionary);
