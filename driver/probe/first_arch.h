// The arch from which a fit starts: the nearest built-in, under what the device tells and what follows from that.
// A comment on each line gives the value's origin. Those that start with "device" tell `fit` to leave it alone.
#pragma once
#include "driver/probe/cases.h"
#include "sim/machine/arch.h"
#include <stdio.h>

void first_arch_print(FILE *out, const Arch *base, const Device *device, const Cases *cases);
