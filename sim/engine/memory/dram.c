#include "sim/engine/memory/dram.h"

#include "sim/engine/memory/clocks.h"
#include <assert.h>
#include <string.h>

// Bytes per cycle of one channel. The bus is slowed by the part of dram_efficiency that refreshes do not explain.
static double channel_rate(const Machine *machine) {
  double peak = machine->dram_gbps * 1e3 / machine->clock_mhz / (double)machine->dram_channels;
  double awake = 1 - (double)machine->dram_refresh_latency / (double)machine->dram_refresh_interval;
  return peak * (machine->dram_efficiency < awake ? machine->dram_efficiency / awake : 1);
}

void dram_configure(Dram *dram, const Machine *machine, Counters *counters) {
  double rate = channel_rate(machine);
  double reference_cycles = machine->reference_clock_mhz / machine->clock_mhz; // per cycle
  *dram = (Dram){.channel_count = (uint32_t)machine->dram_channels,
                 .sector_time = fine_duration(SECTOR_BYTES, rate),
                 .row_time = fine_duration((double)machine->dram_row_bytes_lost, rate),
                 .turn_time = fine_duration((double)machine->dram_turn_bytes_lost, rate),
                 .bank_factor = (uint32_t)machine->dram_bank_factor,
                 .bank_latency = rescale_latency(machine, machine->dram_bank_latency),
                 .refresh_time = fine_duration((double)machine->dram_refresh_latency, reference_cycles),
                 .refresh_interval = fine_duration((double)machine->dram_refresh_interval, reference_cycles),
                 .counters = counters};
  assert(dram->refresh_time < dram->refresh_interval);
}

// The channels' pauses are spread evenly over the interval.
void dram_allocate(Dram *dram, Bulk *bulk) {
  dram->channels = bulk_take(bulk, dram->channel_count, sizeof *dram->channels);
  for (uint32_t i = 0; i < dram->channel_count; i++) {
    memset(&dram->channels[i], 0, offsetof(DramChannel, rows));
    dram->channels[i].next_refresh =
        dram->refresh_time ? dram->refresh_interval / dram->channel_count * (i + 1) : UINT64_MAX;
  }
}

void dram_clear_rows(DramChannel *channel) {
  memset(channel->rows, 0, sizeof channel->rows);
  channel->has_rows = true;
}

Cycle dram_mean_pause(const Dram *dram) {
  Cycle pause = cycle_of(dram->refresh_time);
  return pause * pause / (2 * cycle_after(dram->refresh_interval));
}

// Each pause that interrupts work pushes the rest of the work back.
static void pause_in_backlog(const Dram *dram, DramChannel *channel) {
  uint64_t pauses = divide_up(channel->free - channel->next_refresh, dram->refresh_interval - dram->refresh_time);
  channel->free += pauses * dram->refresh_time;
  channel->next_refresh += pauses * dram->refresh_interval;
}

// Of the pauses that fell into idle time, only the last can still be under way.
static void pause_when_idle(const Dram *dram, DramChannel *channel, Fine now) {
  Fine since = max64(now, channel->next_refresh) - channel->next_refresh;
  Fine start = channel->next_refresh + since / dram->refresh_interval * dram->refresh_interval;
  channel->free = channel->resumed = start + dram->refresh_time;
  channel->next_refresh = start + dram->refresh_interval;
}

void dram_refresh(const Dram *dram, DramChannel *channel, Fine now) {
  if (channel->free > channel->next_refresh) pause_in_backlog(dram, channel);
  if (max64(channel->free, now) >= channel->next_refresh) pause_when_idle(dram, channel, now);
  assert(max64(channel->free, now) < channel->next_refresh);
}

Fine dram_idle_time(const Dram *dram) {
  Fine idle = 0;
  for (uint32_t i = 0; i < dram->channel_count; i++) idle = max64(idle, dram->channels[i].free);
  return idle;
}
