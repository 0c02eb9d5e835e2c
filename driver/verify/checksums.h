// Checks a result file against its own hashes. It uses none of this build's tables, so it works on files of any model.
#pragma once
#include "driver/results.h"

bool checksums_check_job(const Results *results, Error *error);
// Reads every value of /points and /parts.
bool checksums_check_rows(const Results *results, Error *error);
