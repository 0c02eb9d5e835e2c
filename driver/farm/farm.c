// Every rank has a pool of workers and sends rank 0 reports: the rows that it has finished, the points that it hands
// back, and how many it wants. Rank 0 journals the rows and answers each report with one grant: ranges, nothing for
// now, or the order to stop. A rank has at most one report unanswered, and ends with one that needs no answer, so
// nobody is left waiting. Rank 0's own pool goes through the same two steps, without the messages.
// Rank 0 knows which points each rank holds, and opens them again if that rank is lost.
// The more ranks there are, the more seldom each reports, and the more work it keeps in hand for the time between.
#include "driver/farm/farm.h"

#include "driver/farm/protocol.h"
#include "driver/process/clock.h"
#include "driver/process/stop.h"
#include "driver/store/output/run_log.h"
#include "sim/base/bits.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>

static const double LOOK_SECONDS = 0.001; // between looks for a message
static const double RETRY_SECONDS = 0.02; // before a rank asks again after it got nothing
static const double REPORT_SECONDS = 0.2; // the longest between a rank's reports, so that it hears an order to stop
static const double FLUSH_SECONDS = 0.02; // the longest that rank 0 gathers rows before it writes them
static const double REPORTS_A_SECOND = 20000, SLOWEST_PACE_SECONDS = 1;

double farm_pace_seconds(int ranks) { return fmin(ranks / REPORTS_A_SECOND, SLOWEST_PACE_SECONDS); }

// What every rank does, rank 0 too.
typedef struct {
  Pool *pool; // NULL once stopped
  Memo *memo;
  Bytes records;
  uint64_t simulations; // that were run for those records
  Error failure;
} Member;

static Member member_start(const Farm *farm) {
  Member member = {.memo = farm->work.memo};
  member.pool = pool_start(&farm->work, &member.failure);
  return member;
}

static Report member_report(Member *member) {
  Report report = {.kind = REPORT_LAST, .failure = member->failure.message};
  if (member->pool) {
    report.wanted = pool_collect(member->pool, &member->records);
    report.kind = pool_failed(member->pool, &member->failure) || stop_requested() ? REPORT_STOPPING : REPORT_WORKING;
  }
  if (member->memo) member->simulations += atomic_exchange(&member->memo->unreported, 0);
  report.simulations = member->simulations;
  if (member->records.failed)
    (void)error_memory(&member->failure);
  else
    report.records = bytes_cursor(&member->records);
  return report;
}

// The report that this answers has been dealt with.
static void member_obey(Member *member, const Grant *grant) {
  member->records.size = member->simulations = 0;
  for (size_t i = 0; i < grant->count; i++) pool_give(member->pool, grant->ranges[i]);
  if (!grant->stop) return;
  pool_stop(member->pool, &member->records);
  member->pool = NULL;
}

static bool wants_more(Report report) { return report.wanted.points || report.wanted.simulations; }

// How long after the last report this one is due.
static double report_delay(const Farm *farm, Pool *pool, Report report, bool was_refused) {
  double pace = farm->work.pace_seconds;
  if (report.kind != REPORT_WORKING || (!was_refused && pool_is_starved(pool))) return 0;
  if (cursor_left(report.records) || (wants_more(report) && !was_refused)) return pace;
  return fmax(pace, wants_more(report) ? RETRY_SECONDS : REPORT_SECONDS);
}

static void send_report(Report report, Bytes *message) {
  protocol_write_report(report, message);
  ranks_send(0, message);
}

void farm_follow(const Farm *farm) {
  Member member = member_start(farm);
  Bytes message = {0};
  double sent_seconds = 0;
  bool was_refused = false;
  while (member.pool) {
    Report report = member_report(&member);
    double now = clock_seconds(), due = sent_seconds + report_delay(farm, member.pool, report, was_refused);
    if (now < due) {
      pool_wait(member.pool, fmin(due - now, RETRY_SECONDS));
      continue;
    }
    Grant grant;
    send_report(report, &message);
    while (ranks_receive(farm->ranks, &message) < 0) pool_wait(member.pool, LOOK_SECONDS / 4);
    protocol_read_grant(&message, &grant);
    member_obey(&member, &grant);
    sent_seconds = now;
    was_refused = wants_more(report) && !grant.count;
  }
  send_report(member_report(&member), &message);
  bytes_free(&message);
  bytes_free(&member.records);
}

// What rank 0 knows of a rank.
typedef struct {
  VECTOR(Range) held; // rows that it was granted, and has neither finished nor handed back
  bool has_left;      // it has sent its last report, or is lost
} Account;

// What only rank 0 does.
typedef struct {
  const Farm *farm;
  Journal *journal;
  Progress *progress;
  uint64_t goal;          // progress->done at the end
  Account *accounts;      // for each rank
  int members;            // that have not left
  int lost_count;         // of the lost ranks that have been dealt with
  bool stopping;          // every rank is told to stop
  bool failed;            // `error` says why
  bool journal_failed;    // so nothing more is written to it
  double flushed_seconds; // when the journal was last flushed
  Error *error;
} Leader;

static void hold(Leader *leader, int rank, Range range) {
  *VECTOR_ADD(leader->journal->arena, leader->accounts[rank].held, 1) = range;
}

// A pool never joins ranges, so a record lies within one.
static void release(Leader *leader, int rank, Range range) {
  Account *account = &leader->accounts[rank];
  size_t place = 0;
  while (place < account->held.count &&
         range.first - account->held.items[place].first >= account->held.items[place].count)
    place++;
  assert(place < account->held.count);
  Range whole = account->held.items[place];
  Range before = {whole.first, range.first - whole.first};
  Range after = {range.first + range.count, whole.count - before.count - range.count};
  account->held.items[place] = account->held.items[--account->held.count];
  if (before.count) hold(leader, rank, before);
  if (after.count) hold(leader, rank, after);
}

static void leave(Leader *leader, int rank) {
  leader->accounts[rank].has_left = true;
  leader->members--;
}

static void take_back(Leader *leader, int rank) {
  Account *account = &leader->accounts[rank];
  uint64_t points = 0;
  for (; account->held.count; account->held.count--) {
    Range range = account->held.items[account->held.count - 1];
    dealer_reopen(leader->farm->dealer, range);
    points += range.count;
  }
  dealer_dismiss(leader->farm->dealer, rank);
  leave(leader, rank);
  uint64_t *rounds_missed = map_slot(leader->journal->arena, &leader->progress->silent_ranks, (uint64_t)rank);
  if (++*rounds_missed > 1) return;
  run_log_line(leader->progress->log, "rank %d on %s is silent; points that go to other ranks: %" PRIu64, rank,
               leader->farm->ranks->host_of[rank].text, points);
}

// The other hosts can finish the job much sooner without this one than it can without them.
static void stop_if_cut_off(Leader *leader) {
  static const char LINE[] = "rank 0 hears no other host, so its own link seems to be cut, and it stops";
  if (leader->stopping || !ranks_is_cut_off(leader->farm->ranks)) return;
  command_note("%s", LINE);
  run_log_line(leader->progress->log, "%s", LINE);
  leader->stopping = true;
}

static void notice_lost_ranks(Leader *leader) {
  if (leader->lost_count == ranks_lost_count()) return;
  leader->lost_count = ranks_lost_count();
  for (int rank = 1; rank < leader->farm->ranks->count; rank++)
    if (ranks_is_lost(rank) && !leader->accounts[rank].has_left) take_back(leader, rank);
  stop_if_cut_off(leader);
}

static void note_failure(Leader *leader, const char *message, int rank) {
  if (!leader->failed) error_format(leader->error, "%s", message);
  if (!leader->failed && rank) error_append(leader->error, " (on rank %d)", rank);
  leader->failed = leader->stopping = true;
}

static bool check_journal(Leader *leader, bool ok, const Error *error) {
  leader->journal_failed = !ok;
  if (!ok) note_failure(leader, error->message, 0);
  return ok;
}

static void take_record(Leader *leader, int rank, RowRecord record) {
  Error error;
  release(leader, rank, record.range);
  if (!cursor_left(record.rows))
    dealer_reopen(leader->farm->dealer, record.range);
  else if (!leader->journal_failed && check_journal(leader, journal_append(leader->journal, record, &error), &error))
    progress_add(leader->progress, record);
}

static void flush(Leader *leader, double least_seconds) {
  Error error;
  double now = clock_seconds();
  if (leader->journal_failed || now < leader->flushed_seconds + least_seconds) return;
  leader->flushed_seconds = now;
  check_journal(leader, journal_flush(leader->journal, &error), &error);
}

static void hand_out(Leader *leader, int rank, Demand wanted, Grant *grant) {
  dealer_deal(leader->farm->dealer, rank, wanted, leader->members, grant);
  for (size_t i = 0; i < grant->count; i++) hold(leader, rank, grant->ranges[i]);
}

static void answer(Leader *leader, int rank, Report report, Grant *grant) {
  for (RowRecord record; record_next(&report.records, &record);) take_record(leader, rank, record);
  leader->progress->simulations += report.simulations;
  if (*report.failure) note_failure(leader, report.failure, rank);
  if (report.kind == REPORT_LAST) leave(leader, rank);
  bool is_complete = leader->progress->done == leader->goal;
  // A signal may have reached that rank alone, and the time limit of a stop must hold here too.
  if (rank && report.kind == REPORT_STOPPING && !leader->failed && !is_complete) stop_request();
  leader->stopping |= report.kind != REPORT_WORKING || is_complete;
  grant->stop = leader->stopping;
  grant->count = 0;
  if (!leader->stopping) hand_out(leader, rank, report.wanted, grant);
}

// Serves reports for one look's time at most, so that rank 0's own pool is not starved. Says whether there was any.
static bool serve_others(Leader *leader, Bytes *message) {
  uint64_t before = leader->progress->reports;
  double until = clock_seconds() + LOOK_SECONDS;
  for (int rank; clock_seconds() < until && (rank = ranks_receive(leader->farm->ranks, message)) >= 0;) {
    Report report = protocol_read_report(message);
    Grant grant;
    answer(leader, rank, report, &grant);
    leader->progress->reports++;
    if (report.kind == REPORT_LAST) continue;
    protocol_write_grant(&grant, message);
    ranks_send(rank, message);
  }
  notice_lost_ranks(leader);
  flush(leader, FLUSH_SECONDS);
  return leader->progress->reports > before;
}

static void open_gaps(Leader *leader, uint64_t end) {
  Arena arena = arena_scratch(leader->journal->arena);
  Range *gaps;
  leader->goal = leader->progress->done;
  for (size_t i = 0, count = journal_gaps(leader->journal, end, &arena, &gaps); i < count; i++) {
    dealer_open(leader->farm->dealer, gaps[i]);
    leader->goal += gaps[i].count;
  }
  arena_free(&arena);
}

bool farm_lead(const Farm *farm, Journal *journal, uint64_t end, Progress *progress, Error *error) {
  Leader leader = {
      .farm = farm, .journal = journal, .progress = progress, .members = farm->ranks->count, .error = error};
  leader.accounts = arena_alloc(journal->arena, (size_t)leader.members, sizeof *leader.accounts);
  open_gaps(&leader, end);
  Member own = member_start(farm);
  Bytes message = {0};
  Grant grant;
  while (own.pool) {
    answer(&leader, 0, member_report(&own), &grant);
    if (grant.stop) flush(&leader, 0); // a worker may never come back
    member_obey(&own, &grant);
    bool busy = serve_others(&leader, &message) || grant.count;
    progress_show(progress);
    if (own.pool && !busy) pool_wait(own.pool, farm->ranks->count > 1 ? LOOK_SECONDS : RETRY_SECONDS);
  }
  answer(&leader, 0, member_report(&own), &grant);
  while (leader.members)
    if (!serve_others(&leader, &message)) clock_sleep(LOOK_SECONDS);
  flush(&leader, 0);
  progress_end(progress);
  bytes_free(&message);
  bytes_free(&own.records);
  return !leader.failed;
}
