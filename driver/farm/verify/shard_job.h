// A shard that has only a share of its job's points cannot number them as the job did, and a search's points follow
// from its method, which may change. But each row has its workload, its arch and all that the job chose for it, so the
// rows themselves can be the points of a job.
#pragma once
#include "driver/job/job.h"
#include "driver/store/results.h"

// Changes a job that was rebuilt from this file so that its point N is row N. More points follow the last row's.
bool shard_job_take_rows(const Results *results, Job *job, Error *error);
