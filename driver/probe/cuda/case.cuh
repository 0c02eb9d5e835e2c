// A case is a kernel's name and its NAME=VALUE settings.
// The same settings drive the CUDA kernel here and the .wfk file of that name, so their defaults must agree.
// Kernels read and write noise, as real data would be. Those that chase work on zeros instead: adding a loaded word
// to an address then makes a dependence and moves nothing.
#pragma once
#include "check.cuh"

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <type_traits>

#define KERNEL __global__ void __launch_bounds__(1024, 1)

// The size of each of three arrays of noise, and of the one that flushes L2. It is a power of two.
#ifndef ARRAY_MIB
#define ARRAY_MIB 1024
#endif

constexpr size_t ARRAY_BYTES = size_t(ARRAY_MIB) << 20;
constexpr size_t NOISE_BYTES = 3 * ARRAY_BYTES, ZERO_BYTES = 16 << 20;

using Launch = std::function<void(int blocks, int trips)>;

struct Case {
  std::string kernel; // with its op, if it has one: "rate op=l1_load"
  std::map<std::string, int> settings;
  std::shared_ptr<std::set<std::string>> read = std::make_shared<std::set<std::string>>(); // also by a copy
  char *memory;

  Case(const std::string &line, char *memory) : memory(memory) {
    std::istringstream words(line);
    words >> kernel;
    for (std::string setting; words >> setting;) {
      size_t equals = setting.find('=');
      std::string name = setting.substr(0, equals);
      if (name == "op")
        kernel += " " + setting;
      else
        settings[name] = std::stoi(setting.substr(equals + 1));
    }
  }

  int get(const std::string &name, int otherwise) const {
    read->insert(name);
    return settings.count(name) ? settings.at(name) : otherwise;
  }
  // A setting that only the twin follows would make the two differ.
  void check_all_are_read() const {
    for (const auto &setting : settings)
      if (!read->count(setting.first)) fail(kernel + " has no setting '" + setting.first + "'");
  }
  int blocks() const { return get("blocks", 1); }
  int warps() const { return get("warps", 32); }
  int trips() const { return get("trips", 256); }

  Case on_zeros() const {
    Case moved = *this;
    moved.memory += NOISE_BYTES;
    return moved;
  }

  // Turns a setting into a template argument. The first choice is the default.
  template <int FIRST, int... OTHERS, class F> Launch choose(const std::string &name, F make) const {
    int value = get(name, FIRST);
    Launch chosen = value == FIRST ? make(std::integral_constant<int, FIRST>()) : Launch();
    ((chosen = value == OTHERS ? make(std::integral_constant<int, OTHERS>()) : chosen), ...);
    if (!chosen) fail(kernel + " is not built for " + name + "=" + std::to_string(value));
    return chosen;
  }

  template <class K, class... A> Launch launch(K function, int shared_bytes, A... arguments) const {
    int most_kib = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) >> 10, threads = 32 * warps();
    int kib = get("carveout_kib", 0), percent = kib ? kib * 100 / most_kib : -1;
    check(cudaFuncSetAttribute(function, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    return [=, data = memory](int blocks, int trips) {
      function<<<blocks, threads, shared_bytes>>>(data, trips, arguments...);
      check(cudaGetLastError());
    };
  }
};

using Kernels = std::map<std::string, Launch (*)(const Case &)>;

__device__ inline unsigned mixed(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

__device__ inline unsigned thread_noise() { return mixed(blockIdx.x * blockDim.x + threadIdx.x + 1); }

// Keeps a result alive, almost never storing it.
__device__ inline void keep(char *memory, unsigned result) {
  if (result == 0xdeadbeef) *(unsigned *)memory = 0;
}
