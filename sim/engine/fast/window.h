// One window of the fast loop, as its two halves see it: the SMs run alone, and then L2 serves what they have sent.
#pragma once
#include "sim/engine/fast/ready_table.h"
#include "sim/engine/gpu/gpu.h"

// An SM has nothing to do before `cycle`, and no request of it leaves before `departure`.
typedef struct {
  Cycle cycle;
  Cycle departure;
} Agenda;

// A request that has left its SM.
typedef struct {
  Request request;
  Cycle *answer;
} Departure;

// Some of a window's departures.
typedef struct {
  uint32_t begin;
  uint32_t end;
} Span;

// An SM's arrays, which the host fetches a little at a time while earlier SMs run.
typedef struct {
  uintptr_t next;
  uintptr_t end;
} Lookahead;

typedef struct {
  Gpu *gpu;
  TableShape shape;
  TableMap map;
  bool is_direct;     // the SMs run without their tables; see direct.c
  ReadyTable *tables; // by SM
  Agenda *agendas;    // by SM

  Cycle start;
  Cycle end;
  uint32_t *due_sms; // those that have something to do in this window
  uint32_t due_count;
  uint32_t begun_count; // of those

  VECTOR(Departure) departures;
  Span *departed; // by SM, if it is due
  VECTOR(uint32_t) departure_order;
  uint32_t departures_at[WINDOW_LIMIT]; // how many leave in each cycle of the window
  bool reads_dram;                      // many of the last window's requests did
} Window;

// window.c is compiled twice: for any host, and through window_avx2.c for one that has AVX2 and BMI2.
void window_run(Window *window);
void window_run_avx2(Window *window);
