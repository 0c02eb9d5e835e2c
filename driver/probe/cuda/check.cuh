// How both programs fail: with one line, which `warpfarm probe` passes on.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <string>

[[noreturn]] inline void fail(const std::string &why) {
  fprintf(stderr, "%s\n", why.c_str());
  exit(1);
}

inline void check(cudaError_t error) {
  if (error != cudaSuccess) fail(cudaGetErrorString(error));
}

// Of the first GPU that CUDA_VISIBLE_DEVICES leaves.
inline int attribute(cudaDeviceAttr name) {
  int value;
  check(cudaDeviceGetAttribute(&value, name, 0));
  return value;
}
