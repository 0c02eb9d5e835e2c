// Checks a result file against its own hashes. It uses none of this build's tables, so it works on files of any model.
#pragma once
#include "driver/store/provenance.h"

// A shard that has only its share of the points passes, as job_sha256 covers them all. A merge checks the whole.
bool checksums_check_job(const Results *results, Error *error);
// Like checksums_check_job, with the job as `provenance` has it.
bool checksums_check_provenance(const Provenance *provenance, Error *error);
// What job_sha256 is for this job, these archs and these workloads.
bool checksums_hash_job(const Provenance *provenance, char hex[SHA256_HEX_SIZE], Error *error);
// Reads every value of /points and /parts.
bool checksums_check_rows(const Results *results, Error *error);
// Like checksums_check_rows, but it fails only if the rows cannot be read.
// If they do not match, the error says so.
bool checksums_match_rows(const Results *results, bool *match, Error *error);
