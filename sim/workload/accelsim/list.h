// Accel-Sim traces: a folder with a kernelslist.g, such a list, or one launch's file; plain or compressed.
#pragma once
#include "sim/workload/decode/loader.h"

bool accelsim_recognise(const char *path);
bool accelsim_load(Loader *loader, const char *path);
