// The ranks read a sweep's traces before its first point, each a share, and tell each other what they have found.
#pragma once
#include "driver/farm/sweep/sweep.h"

// Every rank calls it. Afterwards each trace that the shard runs has its hashes and its needs, on every rank.
bool checking_run(Sweep *sweep, Error *error);
