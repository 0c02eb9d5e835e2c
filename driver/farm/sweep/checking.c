// What is found in a trace travels as bytes: its place on the shelf, its hashes, its number of launches, its warnings,
// and the needs of each application that runs it. All ranks run the same build, so this is no format that must be kept.
#include "driver/farm/sweep/checking.h"

#include "driver/farm/stretch.h"
#include "driver/job/inputs/warnings.h"

static bool *list_workloads(const Space *space, Shard shard) {
  bool *has_rows = arena_alloc(space->job->arena, space->inputs.workloads.count, sizeof *has_rows);
  for (Range left = {0, shard_rows(shard)}; left.count;) has_rows[stretch_take(space, shard, &left).workload] = true;
  return has_rows;
}

// A merged result needs the hash of every trace, so shard 0 also takes those of which `where` has left no point.
static void want_traces(const Space *space, Shard shard) {
  const bool *in_shard = shard.count > 1 ? list_workloads(space, shard) : NULL;
  const bool *in_job = in_shard && !shard.index ? list_workloads(space, shard_whole(space->count)) : NULL;
  for (size_t i = 0; i < space->inputs.workloads.count; i++)
    if (!in_shard || in_shard[i] || (in_job && !in_job[i]))
      shelf_want(space->inputs.shelf, &space->inputs.workloads.items[i]);
}

static bool write_needs(Arena *arena, const ShelvedTrace *trace, const TraceUse *use, Bytes *findings, Error *error) {
  App app = {.workload = &trace->loaded};
  if (!launches_choose(arena, use->launches, &app, error)) return error_from(error, use->place);
  Program chosen = app_choose_launches(&app, arena, trace->loaded.program);
  Needs needs = needs_of(arena, &chosen);
  bytes_add_number(findings, needs.classes);
  bytes_add_number(findings, needs.traits);
  size_t section = bytes_begin_section(findings);
  bytes_add(findings, needs.shapes, needs.shape_count * sizeof *needs.shapes);
  bytes_end_section(findings, section);
  return true;
}

static const Needs *read_needs(Arena *arena, ByteCursor *findings) {
  Needs *needs = arena_alloc(arena, 1, sizeof *needs);
  needs->classes = cursor_number(findings);
  needs->traits = (Traits)cursor_number(findings);
  ByteCursor shapes = cursor_section(findings);
  needs->shape_count = cursor_left(shapes) / sizeof *needs->shapes;
  needs->shapes = memcpy(arena_alloc(arena, cursor_left(shapes), 1), shapes.at, cursor_left(shapes));
  return needs;
}

static bool write_findings(Arena *arena, const ShelvedTrace *trace, Bytes *findings, Error *error) {
  const Workload *workload = &trace->loaded;
  bytes_add_text(findings, workload->sha256);
  bytes_add_text(findings, workload->decoder);
  bytes_add_text(findings, workload->copies_sha256);
  bytes_add_number(findings, workload->program.count);
  Words warnings = {0};
  warnings_add_workload(arena, &warnings, trace->name, workload);
  bytes_add_number(findings, warnings.list.count);
  for (size_t i = 0; i < warnings.list.count; i++) bytes_add_text(findings, warnings.list.items[i]);
  for (size_t i = 0; i < trace->uses.count; i++)
    if (!write_needs(arena, trace, &trace->uses.items[i], findings, error)) return false;
  return true;
}

static bool read_findings(Space *space, ShelvedTrace *trace, ByteCursor findings, Error *error) {
  Arena *arena = space->job->arena;
  Workload *face = &trace->face;
  snprintf(face->sha256, sizeof face->sha256, "%s", cursor_text(&findings));
  snprintf(face->decoder, sizeof face->decoder, "%s", cursor_text(&findings));
  snprintf(face->copies_sha256, sizeof face->copies_sha256, "%s", cursor_text(&findings));
  size_t launch_count = cursor_number(&findings);
  for (uint64_t left = cursor_number(&findings); left; left--)
    words_add(arena, &space->inputs.warnings, cursor_text(&findings));
  for (const TraceUse *use = trace->uses.items; use < trace->uses.items + trace->uses.count; use++) {
    if (!launches_choose_among(arena, use->launches, launch_count, use->app, error))
      return error_from(error, use->place);
    use->app->needs = read_needs(arena, &findings);
  }
  return true;
}

static bool check_trace(Space *space, size_t place, Bytes *findings, Error *error) {
  Shelf *shelf = space->inputs.shelf;
  ShelvedTrace *trace = shelf->traces.items[place];
  if (!shelf_borrow_to_check(shelf, trace, error)) return false;
  Arena scratch = arena_scratch(space->job->arena);
  bytes_add_number(findings, place);
  size_t section = bytes_begin_section(findings);
  bool ok = write_findings(&scratch, trace, findings, error);
  bytes_end_section(findings, section);
  arena_free(&scratch);
  shelf_return_checked(shelf, trace);
  return ok && (!findings->failed || error_memory(error));
}

static bool is_due(const ShelvedTrace *trace) { return trace->is_wanted && !*trace->face.sha256; }

// Findings are read in the order of the shelf, so that the warnings do not depend on the ranks.
static bool read_all(Space *space, const Bytes *all, Error *error) {
  const Shelf *shelf = space->inputs.shelf;
  ByteCursor *findings = arena_alloc(space->job->arena, shelf->traces.count, sizeof *findings);
  for (ByteCursor cursor = bytes_cursor(all); cursor_left(cursor);) {
    uint64_t place = cursor_number(&cursor);
    findings[place] = cursor_section(&cursor);
  }
  for (size_t i = 0; i < shelf->traces.count; i++)
    if (cursor_left(findings[i]) && !read_findings(space, shelf->traces.items[i], findings[i], error)) return false;
  return true;
}

// The first `checkers` ranks take the traces that are due in turn.
static bool check_in_turn(Sweep *sweep, int checkers, Error *error) {
  const Ranks *ranks = sweep->farm.ranks;
  const Shelf *shelf = sweep->space.inputs.shelf;
  Bytes findings = {0};
  int due = 0;
  bool ok = true;
  for (size_t i = 0; i < shelf->traces.count; i++) {
    ShelvedTrace *trace = shelf->traces.items[i];
    if (!is_due(trace)) continue;
    trace->checker = due++ % checkers;
    if (ok && trace->checker == ranks->rank) ok = check_trace(&sweep->space, i, &findings, error);
  }
  if (!due) return true;
  ok = ranks_agree(ranks, ok, error);
  if (ok) ranks_join_bytes(ranks, &findings);
  ok = ok && ranks_agree(ranks, read_all(&sweep->space, &findings, error), error);
  bytes_free(&findings);
  return ok;
}

// Rank 0 makes up for the ranks that were lost meanwhile.
bool checking_run(Sweep *sweep, Error *error) {
  if (!sweep->space.inputs.shelf) return true;
  want_traces(&sweep->space, sweep->farm.work.shard);
  return check_in_turn(sweep, sweep->farm.ranks->count, error) && check_in_turn(sweep, 1, error);
}
