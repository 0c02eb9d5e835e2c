// The folder that a probe leaves: arch.yaml, measured.csv, and the twins that its rows name. It is whole or not there.
#pragma once
#include "driver/probe/cases.h"
#include "sim/machine/arch.h"

// Fails unless the folder can be made, or is empty and can be written. It leaves nothing behind.
bool folder_check(const char *path, Error *error);
bool folder_write(Arena *arena, const char *path, const Arch *base, const Device *device, const Cases *cases,
                  Error *error);
