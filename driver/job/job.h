// A job as the user wrote it, in a file and in flags. Only its form is checked here: no name in it is looked up yet.
// inputs/ then finds its workloads and archs, and space/ binds its parameters and numbers its points.
// Each part remembers where it came from, for messages. All of it lives in the job's arena.
#pragma once
#include "analysis/table/csv_file.h"
#include "driver/job/values.h"
#include "driver/process/command.h"
#include "sim/base/words.h"
#include "sim/io/document.h"
#include "sim/machine/arch.h"
#include "sim/workload/workload.h"

enum { JOB_FILE_LIMIT = 256 << 20, VARIABLE_LIMIT = 512 };

// Where something was written.
typedef struct {
  const char *file;   // or the name of a flag
  size_t line;        // 0 for a flag
  const char *folder; // from which a relative path starts; NULL for the current one
} JobPlace;

// All three are false. The last leaves out a flag's name, for an error that names what was typed.
#define error_in(error, place, ...) error_at(error, (place).file, (place).line, __VA_ARGS__)
#define error_from(error, place) error_locate(error, (place).file, (place).line)
#define error_from_line(error, place) ((place).line && error_from(error, place))

// A text, and where it was written.
typedef struct {
  const char *text;
  JobPlace place;
} Mention;

// The keys of a .cu workload.
typedef struct {
  bool is_given; // any of them
  Texts defines; // the names of the macros that are its parameters
  Texts arguments;
  Texts flags;
  uint32_t sm; // 0 means each arch's own
} CudaOptions;

typedef struct JobWorkload {
  Mention path;                    // a built-in's name, a path, or a pattern of paths
  const char *name;                // or NULL
  Values launches;                 // counted from 1; none means all
  uint32_t sms;                    // its own limit, in place of sms_per_app; or 0
  VECTOR(struct JobWorkload) with; // those that share the GPU with it
  CudaOptions cuda;
} JobWorkload;

// An entry of `set`, `sweep` or `derive`.
typedef struct {
  Mention name;
  Origin origin;       // ORIGIN_SET, ORIGIN_SWEEP or ORIGIN_DERIVE
  Values values;       // of `set` and `sweep`
  const char *formula; // of `derive`
} Setting;

typedef enum { SAMPLE_NONE, SAMPLE_LHS, SAMPLE_RANDOM } SampleMethod;
extern const char *const sample_words[3];

typedef struct {
  SampleMethod method;
  uint64_t count;
  uint64_t seed;
  JobPlace place;
} JobSample;

enum { SEARCH_BUDGET_LIMIT = 1000000, SEARCH_GOAL_LIMIT = 8, SEARCH_CONSTRAINT_LIMIT = 32 };

#define ROUND_COLUMN "round" // the last of a search's result

typedef VECTOR(Mention) Mentions;

typedef struct {
  Mentions min; // formulas
  Mentions max;
  Mentions subject_to;
  uint64_t budget; // of designs; 0 if the job does not search
  uint64_t batch;  // the least designs in a round; or 0
  uint64_t seed;
  JobPlace place;
} JobSearch;

typedef struct {
  const char *path; // by which the job names it
  const Workload *workload;
} SuppliedWorkload;

// What a job that is rebuilt from a result gets from there, and not from files.
typedef struct {
  VECTOR(SuppliedWorkload) workloads;
  VECTOR(Arch) archs;
} Supplied;

typedef struct {
  Arena *arena;
  const char *path; // of its file, or NULL
  VECTOR(JobWorkload) workloads;
  VECTOR(Mention) archs;
  VECTOR(Setting) settings;
  CsvFile points; // no rows if the job has none
  JobPlace points_place;
  bool points_were_replaced; // --set has taken the place of a column
  JobSample sample;
  JobSearch search;
  Mention where;
  bool parts;
  Mentions print;
  const Node *meta;           // or NULL
  VECTOR(Setting) overridden; // the formulas that flags replaced
  Words flagged;              // the columns that flags gave values
  Words defines;              // the macros of -D, which every .cu workload gets
  const Supplied *supplied;   // or NULL
} Job;

// Start from {.arena = arena}. A built-in job's name wins over a file of that name.
bool job_read(Job *job, const char *name_or_path, Error *error);
// For the text that a result stores, which may name no file of points. `name` is for messages.
bool job_read_text(Job *job, const char *name, const char *text, Error *error);
bool job_is_key(const char *key);

typedef struct {
  Texts workloads;
  Texts archs;
  Texts sets;
  const char *points; // or NULL
  Texts defines;      // like `sets`, and each name is a macro
  bool parts;
} JobFlags;

// Flags replace what the file said about the same thing.
bool job_apply_flags(Job *job, const JobFlags *flags, Error *error);

static inline size_t job_goal_count(const Job *job) { return job->search.min.count + job->search.max.count; }
bool job_is_flagged(const Job *job, const char *name);
// Whether the name stands in `where` or in a formula, even one that a flag has replaced.
bool job_mentions(const Job *job, const char *name);
Setting *job_find_setting(const Job *job, const char *name); // or NULL
const char *job_meta(const Job *job, const char *key);       // the text of a key of `meta`, or NULL
const char *job_path(const Job *job, Mention path);          // as seen from the current folder
// Notes the macro of -D NAME=VALUES, and gives that text. As for a compiler, NAME alone means NAME=1.
const char *job_add_define(Job *job, const char *text);
// Adds the archs of a list with commas.
bool job_add_archs(Job *job, Mention list, Error *error);
