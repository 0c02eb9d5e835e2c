// DRAM: channels that each move one sector at a time. A channel loses time when it opens a row, when it turns from
// reading to writing, and when it pauses to refresh.
#pragma once
#include "sim/engine/host/bulk.h"
#include "sim/engine/host/hints.h"
#include "sim/engine/memory/placement.h"
#include "sim/metrics/result.h"

enum { DRAM_ROW_LINES = 4, DRAM_OPEN_ROWS = 256 };

typedef struct {
  uint64_t number;                     // counted from 1; 0 means none
  uint16_t sectors_read;               // since it was opened
  uint64_t opened : MEMORY_CYCLE_BITS; // the first cycle in which it can be read
} DramRow;

typedef struct {
  Fine free;
  Fine next_refresh;
  Fine resumed;                 // when its last pause after idle time ends
  bool reading;                 // its last transfer was a read
  bool has_rows;                // they are cleared at its first read, which a small point seldom gets to
  uint32_t hidden_openings;     // the rows that it may still open for nothing
  DramRow rows[DRAM_OPEN_ROWS]; // the recent ones, which stand for the banks and for a controller that reorders
} DramChannel;

typedef struct {
  DramChannel *channels;
  uint32_t channel_count;
  Fine sector_time;
  Fine row_time;        // lost by opening a row
  Fine turn_time;       // lost by turning to writing and back
  uint32_t bank_factor; // see dram_bank_wait
  Cycle bank_latency;   // the most that a new row waits beyond its turn
  Fine refresh_time;
  Fine refresh_interval;
  Counters *counters;
} Dram;

void dram_configure(Dram *dram, const Machine *machine, Counters *counters);
void dram_allocate(Dram *dram, Bulk *bulk); // before the first request
void dram_clear_rows(DramChannel *channel);
// What refreshing adds to a lone read, on average.
Cycle dram_mean_pause(const Dram *dram);
// Takes the pauses that are due before the channel can serve a request of `now`.
void dram_refresh(const Dram *dram, DramChannel *channel, Fine now);
// When all channels have finished what they have begun.
Fine dram_idle_time(const Dram *dram);

HOT DramChannel *dram_channel_of(const Dram *dram, Line line) {
  return &dram->channels[place_evenly(line / DRAM_ROW_LINES, dram->channel_count)];
}

// The place of a line's row among the recent ones of its channel, which another row may have.
HOT DramRow *dram_row_of(const Dram *dram, Line line) {
  return &dram_channel_of(dram, line)->rows[place_by_hash(~(line / DRAM_ROW_LINES + 1), DRAM_OPEN_ROWS)];
}

HOT DramChannel *dram_reach_channel(Dram *dram, Line line, Fine now) {
  DramChannel *channel = dram_channel_of(dram, line);
  if (RARELY(max64(channel->free, now) >= channel->next_refresh)) dram_refresh(dram, channel, now);
  return channel;
}

// A controller serves open rows first, and the requests ahead may hold a row's bank. So the longer the backlog, the
// longer a new row may have to wait beyond its turn, though the bus loses nothing.
// A pause to refresh that begins on an idle channel is no backlog.
HOT Cycle dram_bank_wait(const Dram *dram, const DramChannel *channel, uint64_t row, Fine now) {
  Fine from = max64(now, channel->resumed);
  Cycle backlog = cycle_of(max64(channel->free, from) - from);
  return hashed_delay(row, min64(dram->bank_factor * backlog, dram->bank_latency));
}

// Returns the time that the bus loses. Each row that is read to its end hides the opening of another.
HOT Fine dram_open_row(const Dram *dram, DramChannel *channel, DramRow *row, uint64_t number, Fine now) {
  Cycle opened = cycle_of(max64(channel->free, now)) + dram_bank_wait(dram, channel, number, now);
  *row = (DramRow){.number = number, .opened = memory_cycle(opened)};
  bool hidden = channel->hidden_openings > 0;
  channel->hidden_openings -= hidden;
  return hidden ? 0 : dram->row_time;
}

// Returns the cycle in which the channel turns to this read.
HOT Cycle dram_read(Dram *dram, Line line, uint32_t sectors, Fine now) {
  DramRow *row = dram_row_of(dram, line);
  DramChannel *channel = dram_reach_channel(dram, line, now);
  if (RARELY(!channel->has_rows)) dram_clear_rows(channel);
  uint64_t number = line / DRAM_ROW_LINES + 1;
  uint32_t count = count_sectors(sectors);
  Fine duration = count * dram->sector_time;
  if (row->number != number) duration += dram_open_row(dram, channel, row, number, now);
  row->sectors_read += (uint16_t)count;
  channel->hidden_openings += row->sectors_read == DRAM_ROW_LINES * LINE_SECTORS;
  channel->reading = true;
  dram->counters->dram_read_bytes += SECTOR_BYTES * count;
  return max64(cycle_of(book_unbounded(&channel->free, now, duration)), row->opened);
}

// Returns the cycle in which the channel turns to this write. Writes can wait until their row is open, so they lose no
// time on it, but part of a line takes as long as all of it.
HOT Cycle dram_write(Dram *dram, Line line, uint32_t sectors, Fine now) {
  DramChannel *channel = dram_reach_channel(dram, line, now);
  Fine duration = LINE_SECTORS * dram->sector_time + (channel->reading ? dram->turn_time : 0);
  channel->reading = false;
  dram->counters->dram_write_bytes += SECTOR_BYTES * count_sectors(sectors);
  return cycle_of(book_unbounded(&channel->free, now, duration));
}
