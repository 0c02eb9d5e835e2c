// Brings an SM's ready table up to date with what the rules have changed.
#pragma once
#include "sim/engine/fast/pick.h"
#include "sim/engine/fast/window.h"
#include "sim/engine/issue/issue.h"

// One SM while it runs. The small parts are copies, so that the compiler can make constants of them.
typedef struct {
  IssueConfig config;
  TableShape shape;
  bool is_usual; // in this copy of the loop, parts of `config` and `shape` are constants
  const Window *window;
  Cycle origin; // of the table
  ReadyTable *table;
  Sm *sm;
} SmRun;

// The warp must have issued or been woken in this window, and `op` is its next instruction. Returns its time.
HOT uint32_t post_warp(const SmRun *run, size_t cell, const Warp *warp, const Op *op) {
  if (RARELY(!op)) return run->table->ready_times[cell] = TIME_UNKNOWN;
  uint32_t time = table_future_time(run->origin, next_tick(&run->config, wait_cycle(warp->ready)));
  time += wait_is_pending(warp->ready); // from TIME_LATER to TIME_UNKNOWN
  run->table->port_columns[cell] = run->table->columns.of_port[op->port];
  return run->table->ready_times[cell] = (uint8_t)time;
}

// Adds their schedulers to `changed`. Returns the first of their times.
HOT uint32_t post_woken_warps(const SmRun *run, uint32_t *changed) {
  uint32_t first = TIME_UNKNOWN;
  for (Warp *warp; RARELY(warp = sm_take_woken(run->sm));) {
    __builtin_prefetch(warp->access);
    __builtin_prefetch(warp->step);
    size_t cell = run->window->map.cells[warp->slot];
    first = min32(first, post_warp(run, cell, warp, warp->op));
    *changed |= 1U << table_scheduler_of(run->shape, cell);
  }
  return first;
}

HOT Cycle port_cycle(const SmRun *run, const Scheduler *scheduler, size_t port) {
  return port_ready_cycle(&run->config, *scheduler->ports[port]);
}

// Posts a port for every scheduler.
HOT void post_pooled_port(const SmRun *run, uint32_t port) {
  uint32_t column = run->table->columns.of_port[port];
  for (uint32_t number = 0; column != SCHEDULER_COLUMN && number < run->shape.schedulers; number++)
    run->table->port_times[number][column] =
        table_time(run->origin, port_cycle(run, &run->sm->schedulers[number], port));
}

// A credit that the table shows as free, and that still is, needs no posting.
HOT void post_credit(const SmRun *run, uint32_t port) {
  uint32_t column = run->table->columns.of_port[port];
  if (column == SCHEDULER_COLUMN) return;
  if (run->table->port_times[0][column] || port_cycle(run, run->sm->schedulers, port) > run->origin)
    post_pooled_port(run, port);
}

// Posts the pooled ports among these that are busy. Returns whether there are any, which may stop another scheduler.
HOT bool post_contested_ports(const SmRun *run, const Scheduler *scheduler, PortSet ports, Cycle now) {
  bool contested = false;
  for (PortSet left = ports & run->config.pooled_ports; left; left &= left - 1) {
    if (port_cycle(run, scheduler, lowest_bit(left)) <= now) continue;
    post_pooled_port(run, lowest_bit(left));
    contested = true;
  }
  return contested;
}

// A simple instruction leaves its ports busy from its own cycle on, and not for long, so their times need no bounds.
HOT uint8_t used_port_time(const SmRun *run, const Scheduler *scheduler, size_t port, bool is_simple) {
  Cycle cycle = port_cycle(run, scheduler, port);
  return is_simple ? (uint8_t)(cycle - run->origin) : table_time(run->origin, cycle);
}

HOT void post_op_ports(const SmRun *run, const Scheduler *scheduler, uint8_t *times, const Op *op, bool is_simple) {
  uint8_t column = run->table->columns.of_port[op->port];
  uint8_t lender_column = run->table->columns.of_port[op->lender];
  uint8_t time = used_port_time(run, scheduler, op->port, is_simple);
  times[lender_column] = used_port_time(run, scheduler, op->lender, is_simple);
  times[column] = time;
}

// Posts the ports that an issue has used, and the scheduler itself. Returns whether that may stop another scheduler.
HOT bool post_ports(const SmRun *run, const Scheduler *scheduler, size_t number, const IssueGroup *group, Cycle now) {
  uint8_t *times = run->table->port_times[number];
  bool contested = false;
  if (USUALLY(group->is_simple && group->count <= 2)) {
    post_op_ports(run, scheduler, times, group->first, true);
    if (group->count == 2) post_op_ports(run, scheduler, times, group->last, true);
  } else {
    if (RARELY(group->count > 2 || group->last->path == PATH_ASYNC)) {
      for (PortSet left = group->ports; left; left &= left - 1)
        times[run->table->columns.of_port[lowest_bit(left)]] = used_port_time(run, scheduler, lowest_bit(left), false);
    } else {
      post_op_ports(run, scheduler, times, group->first, false);
      if (group->count == 2) post_op_ports(run, scheduler, times, group->last, false);
    }
    contested = post_contested_ports(run, scheduler, group->ports, now);
  }
  // Last, as ports without a column write it too.
  times[SCHEDULER_COLUMN] = table_future_time(run->origin, scheduler->idle_from);
  return contested;
}
