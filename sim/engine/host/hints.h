// Hints to the compiler and to the host's cache. None of them changes what code does.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define HOT static inline __attribute__((always_inline)) // a function of the issue loop
#define APART static __attribute__((noinline, unused))   // one that would crowd the loop's registers
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable()) // the sanitizers check it

// Before a short loop whose trips do not depend on each other, so that it becomes one vector.
#ifdef __clang__
#define AS_A_VECTOR _Pragma("nounroll")
#else
#define AS_A_VECTOR _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

enum { HOST_LINE_BYTES = 64 };

// For hot data that should not straddle lines of the host's cache. Allocate HOST_LINE_BYTES more than is needed.
static inline void *align_to_host_line(void *memory) { return (char *)memory + -(uintptr_t)memory % HOST_LINE_BYTES; }

HOT void prefetch_bytes(const void *start, size_t bytes) {
  for (size_t at = 0; at < bytes; at += HOST_LINE_BYTES) __builtin_prefetch((const char *)start + at);
}
