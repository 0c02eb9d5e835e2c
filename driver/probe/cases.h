// What is measured on a GPU. Each case loads one mechanism, so that a fit can tell the parameters apart, and is short,
// since a fit simulates it about a hundred times.
#pragma once
#include "driver/probe/device.h"

typedef struct {
  const char *family;
  const char *name;
  const char *kernel;   // the stem of its twin
  const char *settings; // NAME=VALUE words, which mean the same to the CUDA kernel and to its twin
  int64_t cycles;       // once it is measured
} Case;

typedef struct {
  VECTOR(Case) list;
  int64_t array_mib;    // the size of each of the microbenchmarks' arrays
  size_t stream;        // the number of the case that reads DRAM fastest
  int64_t stream_bytes; // what that case reads
  int64_t clock_mhz;    // of the SMs, once they are measured
} Cases;

// Fails if the GPU has too little memory free.
bool cases_choose(Arena *arena, const Device *device, Cases *cases, Error *error);
