// nvcc runs its steps through a shell, with paths and flags in double quotes and nothing escaped. So a file or folder
// with $(...) in its name would be run as a command, and other signs give errors that name no cause.
#pragma once
#include "driver/capture/source/cuda_source.h"

// Whether nvcc can be given the source's files and flags, and the folders that it is to write in.
bool shell_safety_check(const CudaSource *source, const Cache *cache, Error *error);
bool shell_safety_check_temporary(Error *error); // the folder for temporary files alone
