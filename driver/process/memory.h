// How much memory this process can count on.
#pragma once
#include <stddef.h>

// So large a share of the host's memory, or of what a control group allows, as Slurm's does; and no more than its own
// address space may have.
size_t memory_own_bytes(double share_of_host);
