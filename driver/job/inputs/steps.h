// The steps of inputs_load, and what they share.
//
// A column `workload` or `arch` in `points` replaces the job's list. A cell there may use a name from that list, and
// an empty cell means the list's only entry.
#pragma once
#include "driver/job/inputs/inputs.h"

// Fills `archs` and `row_archs`.
bool inputs_load_archs(const Job *job, Inputs *inputs, Error *error);
// Fills `listing` and `row_workloads`. It opens no workload.
bool inputs_list_workloads(const Job *job, Inputs *inputs, Error *error);
// Fills `workloads` and `sources` from the listing.
bool inputs_open_workloads(const Job *job, Inputs *inputs, Error *error);

// The workload that a result supplies for this path, or NULL.
const Workload *inputs_supplied_workload(const Job *job, const char *path);
// Whether it is a CUDA source. In a job from a result, no path says so.
bool inputs_is_cuda(const Job *job, const ListedApp *app);

// Fails if `bytes` is above NAMES_BYTE_LIMIT.
bool inputs_check_name_room(size_t bytes, const char *what, JobPlace place, Error *error);

// These two are always false.
bool inputs_fail_empty_cell(Mention cell, const char *column, size_t listed_count, Error *error);
bool inputs_fail_same_name(const char *name, JobPlace place, Error *error);
