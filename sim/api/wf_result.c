// The library's result: it runs a point, and reads the metrics through the table that the program's columns come from.
#include "sim/api/wf_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const Point *point;
  wf_result *result; // NULL if memory ran out
} RunRequest;

static void keep_outcome(const Outcome *outcome, wf_result *result) {
  result->machine = outcome->point->machine;
  result->result = outcome->result;
  result->app_count = outcome->point->mix->app_count;
  for (size_t i = 0; outcome->result.status == STATUS_OK && i < result->app_count; i++)
    result->totals[i] = outcome_app_totals(outcome, i);
}

static bool run(Arena *arena, void *context, Error *error) {
  (void)arena;
  const RunRequest *request = context;
  if (!request->result) return error_memory(error);
  Outcome outcome;
  bool ran = point_run(request->point, NULL, &outcome, error);
  if (ran) keep_outcome(&outcome, request->result);
  outcome_free(&outcome);
  return ran;
}

wf_result *wf_simulate(const wf_point *point, wf_error *error) {
  RunRequest request = {&point->point, calloc(1, sizeof(wf_result))};
  if (library_call(&(Arena){0}, run, &request, error)) return request.result;
  wf_result_free(request.result);
  return NULL;
}

void wf_result_free(wf_result *result) { free(result); }

wf_status wf_result_status(const wf_result *result) {
  Status status = result->result.status;
  return status == STATUS_OK ? WF_OK : status == STATUS_INFEASIBLE ? WF_INFEASIBLE : WF_FAILED;
}

const char *wf_result_why(const wf_result *result) {
  return result->result.status == STATUS_OK ? "" : result->result.why.message;
}

const char *wf_metric_name(size_t index) { return index < metric_count ? metrics[index].name : NULL; }

wf_kind wf_metric_kind(const char *metric) {
  static const wf_kind KINDS[] = {[VALUE_INTEGER] = WF_INTEGER, [VALUE_REAL] = WF_REAL, [VALUE_WORD] = WF_WORD};
  const Metric *found = metric_find(metric);
  return found ? KINDS[found->kind] : WF_UNKNOWN;
}

static const Metric *find_metric(const char *name, bool wants_word, Error *error) {
  const Metric *metric = metric_find(name);
  if (metric && (metric->kind == VALUE_WORD) == wants_word) return metric;
  if (metric) {
    error_format(error, "read %s with %s", name, wants_word ? "wf_result_number" : "wf_result_word");
    return NULL;
  }
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < metric_count; i++) suggestion_offer(&suggestion, metrics[i].name);
  error_format(error, "unknown metric '%s'", name);
  error_suggest(error, &suggestion);
  return NULL;
}

static void fail_no_value(const wf_result *result, const char *name, wf_error *error) {
  Error cause;
  const char *why = wf_result_why(result);
  error_format(&cause, "this point has no %s%s%s", name, *why ? ": " : "", why);
  library_fail(&cause, WF_NO_VALUE, error);
}

// Missing after a failure.
static Value read_metric(const wf_result *result, const char *name, bool wants_word, wf_error *error) {
  Error cause;
  const Metric *metric = find_metric(name, wants_word, &cause);
  Value value = metric ? metric_value(metric, &result->machine, &result->result) : (Value){.kind = VALUE_MISSING};
  if (!metric)
    library_fail(&cause, WF_BAD_INPUT, error);
  else if (value.kind == VALUE_MISSING || (value.kind == VALUE_REAL && isnan(value.real)))
    fail_no_value(result, name, error);
  return value;
}

double wf_result_number(const wf_result *result, const char *metric, wf_error *error) {
  return value_as_real(read_metric(result, metric, false, error));
}

const char *wf_result_word(const wf_result *result, const char *metric, wf_error *error) {
  Value value = read_metric(result, metric, true, error);
  return value.kind == VALUE_WORD ? value.word : NULL;
}

static const uint64_t *find_total(const wf_result *result, size_t application, const char *name, Error *error) {
  if (application >= result->app_count) {
    error_format(error, "there is no application %zu: the point has 0 to %zu", application, result->app_count - 1);
    return NULL;
  }
  const AppTotals *total = &result->totals[application];
  if (!strcmp(name, "cycles")) return &total->cycles;
  if (!strcmp(name, "warp_instructions")) return &total->warp_instructions;
  if (!strcmp(name, "thread_instructions")) return &total->thread_instructions;
  error_format(error, "an application has cycles, warp_instructions and thread_instructions, but no '%s'", name);
  return NULL;
}

double wf_result_application(const wf_result *result, size_t application, const char *metric, wf_error *error) {
  Error cause;
  const uint64_t *total = find_total(result, application, metric, &cause);
  if (total && result->result.status == STATUS_OK) return (double)*total;
  if (total)
    fail_no_value(result, metric, error);
  else
    library_fail(&cause, WF_BAD_INPUT, error);
  return NAN;
}
