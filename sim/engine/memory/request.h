// What an SM asks of L2: some sectors of one line.
#pragma once
#include "sim/engine/host/search.h"
#include "sim/engine/time/clock.h"
#include "sim/kernel/kernel.h"

// An address over LINE_BYTES. Its low bits decide where the line lies in a cache. The bits from LINE_SPACE_SHIFT up
// number its address space: each application has one, and local memory has another.
typedef uint64_t Line;

enum { LINE_SPACE_SHIFT = 56 };
#define ALL_SECTORS ((1U << LINE_SECTORS) - 1)

enum { MEMORY_CYCLE_BITS = 40 };

// A cycle for a field of MEMORY_CYCLE_BITS.
#define memory_cycle(cycle) (min64(cycle, PAST_ANY_DEADLINE) % ((Cycle)1 << MEMORY_CYCLE_BITS))

typedef enum { REQUEST_READ, REQUEST_WRITE, REQUEST_ATOMIC, REQUEST_FLOAT_ATOMIC } RequestKind;

// An SM numbers these kinds of request apart.
typedef enum { RING_READS, RING_WRITES, RING_TMA_READS, RING_COUNT } RingName;

typedef struct {
  Cycle cycle; // when it leaves the SM
  Line line;
  uint8_t kind;          // a RequestKind
  uint8_t sectors;       // a bit for each
  uint8_t flits;         // on the way to L2; a flit is as large as a sector
  uint8_t amount;        // of a write, its whole words; of an atomic, its passes at L2
  bool returns : 1;      // it is an atomic whose old value is wanted
  bool fetches_line : 1; // it is a read whose miss in L2 fetches all of its line
  uint8_t ring;          // a RingName
  uint16_t group;        // of its SM in the crossbar; set when it leaves
} Request;

// Whether it is a write of all these sectors, which a store to them can join.
static inline bool request_writes_all(const Request *request, Line line, uint32_t sectors) {
  return request->line == line && request->kind == REQUEST_WRITE && !(sectors & ~request->sectors);
}

// The sectors that hold these bytes of a line.
static inline uint32_t sectors_of_bytes(uint32_t first_byte, uint32_t bytes) {
  return (1U << divide_up(first_byte + bytes, SECTOR_BYTES)) - (1U << first_byte / SECTOR_BYTES);
}

static inline uint32_t count_sectors(uint32_t sectors) { return count_four_bits(sectors); }
