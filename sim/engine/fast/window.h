// One window of the fast loop, as its two halves see it: the SMs run alone, and then L2 serves what they have sent.
#pragma once
#include "sim/engine/fast/ready_table.h"
#include "sim/engine/gpu/gpu.h"

typedef struct {
  ReadyTable table;
  Sm *sm;
} FastSm;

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

typedef struct {
  Gpu *gpu;
  TableShape shape;
  TableMap map;
  int32_t policy; // a Policy, or POLICY_CUSTOM
  bool is_direct; // the SMs run without their tables; see direct.c
  Cycle start;
  Cycle end;
  FastSm *sms;
  Agenda *agendas;   // by SM
  uint32_t *due_sms; // those that have something to do in this window
  VECTOR(Departure) departures;
  VECTOR(uint32_t) departure_order;
  uint32_t departures_at[WINDOW_LIMIT]; // how many leave in each cycle of the window
} Window;

// window.c is compiled twice: for any host, and through window_avx2.c for one that has AVX2 and BMI2.
void window_run(Window *window);
void window_run_avx2(Window *window);
