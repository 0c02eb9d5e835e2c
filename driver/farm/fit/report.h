// What a fit gives its user: the arch, and a report on how far to trust it.
#pragma once
#include "driver/farm/fit/fit.h"

// An arch that needs no other file. Each value's comment says where it came from.
void report_write_arch(Arena *arena, const Fit *fit, const Origins *origins, FILE *out);
#define REPORT_ARCH_MARK "Made by 'warpfarm fit'" // the start of the comment that opens the arch

void report_print(Arena *arena, const Fit *fit, FILE *out);
