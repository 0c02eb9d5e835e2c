// Messages use the journal's encoding, so that rank 0 stores the records of a report as they come.
// All ranks run the same build, so nothing here is a format that must be kept.
#include "driver/farm/protocol.h"

void protocol_write_report(Report report, Bytes *message) {
  message->size = 0;
  bytes_add_number(message, report.kind);
  bytes_add_number(message, report.wanted.points);
  bytes_add_number(message, report.wanted.simulations);
  bytes_add_number(message, report.simulations);
  bytes_add_text(message, report.failure);
  bytes_add(message, report.records.at, cursor_left(report.records));
}

Report protocol_read_report(const Bytes *message) {
  Report report = {.records = bytes_cursor(message)};
  report.kind = (ReportKind)cursor_number(&report.records);
  report.wanted.points = cursor_number(&report.records);
  report.wanted.simulations = cursor_number(&report.records);
  report.simulations = cursor_number(&report.records);
  report.failure = cursor_text(&report.records);
  return report;
}

void protocol_write_grant(const Grant *grant, Bytes *message) {
  message->size = 0;
  bytes_add_number(message, grant->stop);
  for (size_t i = 0; i < grant->count; i++) {
    bytes_add_number(message, grant->ranges[i].first);
    bytes_add_number(message, grant->ranges[i].count);
  }
}

void protocol_read_grant(const Bytes *message, Grant *grant) {
  ByteCursor cursor = bytes_cursor(message);
  grant->stop = cursor_number(&cursor);
  for (grant->count = 0; cursor_left(cursor) && grant->count < GRANT_RANGE_LIMIT; grant->count++) {
    grant->ranges[grant->count].first = cursor_number(&cursor);
    grant->ranges[grant->count].count = cursor_number(&cursor);
  }
}
