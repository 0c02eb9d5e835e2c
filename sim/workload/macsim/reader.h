// MacSim's nvbit and newptx traces: a kernel_config.txt or its folder, one launch's trace.txt, or a list of one.
#pragma once
#include "sim/workload/decode/loader.h"

bool macsim_recognise(const char *path);
bool macsim_load(Loader *loader, const char *path);
