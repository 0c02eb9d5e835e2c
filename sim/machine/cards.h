// NVIDIA's products, as people and drivers name them, and the built-in arch that is most like each.
#pragma once
#include "sim/machine/arch.h"

enum { PLAIN_NAME_SIZE = 64 };

// One spelling for "NVIDIA GeForce RTX 4090" and "rtx-4090", which is "rtx4090"; and one for "sm_90a", "compute_90"
// and "9.0", which is "sm90". A remark in brackets is dropped. A name that is too long for a product becomes empty.
void cards_plain_name(const char *name, char plain[PLAIN_NAME_SIZE]);

// If the name is of a known product or generation, appends which built-in is nearest. Says whether it did.
bool cards_suggest(const char *name, Error *error);

// The built-in arch from which to start for a GPU of compute capability `sm` (such as 86) with so many SMs. The
// nearest generation counts first, then the product's name, then the size. `sms` may be 0 and `name` NULL.
bool cards_nearest(uint32_t sm, int64_t sms, const char *name, Arch *nearest, Error *error);
