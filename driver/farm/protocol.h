// The two messages of the farm. A rank sends reports, and rank 0 answers each but the last with a grant.
#pragma once
#include "driver/farm/pool.h"

typedef enum { REPORT_WORKING, REPORT_STOPPING, REPORT_LAST } ReportKind;

typedef struct {
  ReportKind kind;
  Demand wanted;
  const char *failure;  // or empty
  ByteCursor records;   // finished rows, and points that are handed back
  uint64_t simulations; // that it has run since its last report, if it shares them
} Report;

// So few that a grant goes out without waiting for its receiver.
enum { GRANT_RANGE_LIMIT = 256 };

typedef struct {
  bool stop;
  size_t count;
  Range ranges[GRANT_RANGE_LIMIT];
} Grant;

// These replace what `message` held. A report that is read points into its message.
void protocol_write_report(Report report, Bytes *message);
void protocol_write_grant(const Grant *grant, Bytes *message);
Report protocol_read_report(const Bytes *message);
void protocol_read_grant(const Bytes *message, Grant *grant);
