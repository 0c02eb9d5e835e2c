// A temporary folder with the sources of cuda/, in which nvcc builds them and the programs run.
#pragma once
#include "sim/io/document.h"

typedef struct {
  Arena *arena;
  const char *nvcc;
  const char *folder; // NULL until it is made
} Workshop;

// Start from a Workshop that has only its arena.
bool workshop_open(Workshop *workshop, Error *error);
void workshop_close(const Workshop *workshop); // also after a failed open
// Gives the file's path, or NULL.
const char *workshop_write(const Workshop *workshop, const char *name, const char *text, Error *error);
// Makes the program `name` from NAME.cu. NULL ends the flags.
bool workshop_build(const Workshop *workshop, const char *name, const char *const *flags, Error *error);
// Gives the YAML that the program prints, or NULL and its own reason. The argument may be NULL.
const Node *workshop_run(const Workshop *workshop, const char *name, const char *argument, Error *error);
