// The ready table answers the fast loop's one question for all warps of a scheduler at once: when can each issue?
// It is scheduler_issue_cycle in vectors. Each warp has a cell, with a byte for when it is ready and one for the port
// that it needs, and each scheduler has a byte for when each port is free.
//
// The table is a copy. The rules never see it, and the loop posts what they have changed. Its times count from the
// start of the SM's window; one that does not fit a byte is TIME_LATER, and is posted again in the next window.
#pragma once
#include "sim/engine/host/vectors.h"
#include "sim/engine/sm/sm.h"

enum { TIME_LATER = 254, TIME_UNKNOWN = 255 };
// The longest window. A simple instruction in its last cycle still leaves its pipe at a time that fits.
enum { WINDOW_LIMIT = TIME_LATER - SIMPLE_PIPE_CYCLES };

// Cells come in groups that belong to one scheduler, and a vector holds two groups.
enum { GROUP_CELLS = 16, VECTOR_CELLS = 2 * GROUP_CELLS, VECTOR_LIMIT = 16, CELL_LIMIT = VECTOR_LIMIT * VECTOR_CELLS };

// The ports in use are numbered as columns. The last column is when the scheduler itself is free, and also stands for
// every port that has no column.
enum { COLUMN_COUNT = 16, SCHEDULER_COLUMN = COLUMN_COUNT - 1 };

// The size of the tables of all SMs in a round.
typedef struct {
  uint32_t schedulers;
  uint32_t group_shift;  // a scheduler has 1 << group_shift groups
  uint32_t vector_count; // that hold all groups
  bool goes_by_place;    // a choice names the warp that issues; see pick.h
  bool lacks_columns;    // for some ports, so a warp may look ready while its port is busy
} TableShape;

// Where things stand in those tables.
typedef struct {
  Port ports[COLUMN_COUNT];
  uint16_t cells[WARP_LIMIT]; // by the SM's warp slot
} TableMap;

// Each table has a copy of this, where the host finds it sooner.
typedef struct {
  uint8_t lenders[COLUMN_COUNT]; // the column of each column's lender
  uint8_t of_port[PORT_COUNT];
} Columns;

typedef struct {
  _Alignas(HOST_LINE_BYTES) uint8_t ready_times[CELL_LIMIT];
  uint8_t port_columns[CELL_LIMIT];
  uint8_t port_times[SCHEDULER_LIMIT][COLUMN_COUNT];
  uint8_t choice_times[SCHEDULER_LIMIT]; // see pick.h
  uint8_t choice_slots[SCHEDULER_LIMIT];
  Columns columns;
  Cycle origin;
} ReadyTable;

// ready_table.c. `port_limit` as in Options.table_ports.
void table_lay_out(TableShape *shape, TableMap *map, Columns *columns, const SmSetup *setup, uint32_t port_limit);
void table_create(ReadyTable *table, TableShape shape, const Columns *columns, Cycle origin);

HOT size_t table_first_cell(TableShape shape, size_t scheduler) { return scheduler * GROUP_CELLS << shape.group_shift; }
HOT size_t table_scheduler_of(TableShape shape, size_t cell) { return cell / GROUP_CELLS >> shape.group_shift; }

HOT const Warp *table_warp(TableShape shape, const Sm *sm, uint32_t cell) {
  size_t scheduler = table_scheduler_of(shape, cell);
  return sm->schedulers[scheduler].warps[cell - table_first_cell(shape, scheduler)];
}

// For a cycle that is not before the window.
HOT uint8_t table_future_time(Cycle origin, Cycle cycle) { return (uint8_t)min64(cycle - origin, TIME_LATER); }
HOT uint8_t table_time(Cycle origin, Cycle cycle) { return table_future_time(origin, max64(cycle, origin)); }

// When each port is free for a scheduler, which is not before its lender is, nor the scheduler itself.
HOT __m128i table_port_times(const ReadyTable *table, size_t scheduler) {
  __m128i ports = load_group(table->port_times[scheduler]);
  __m128i lenders = group_look_up(ports, table->columns.lenders);
  return _mm_max_epu8(_mm_max_epu8(ports, _mm_set1_epi8((char)table->port_times[scheduler][SCHEDULER_COLUMN])),
                      lenders);
}

// When each warp of a group of a scheduler's cells can issue.
HOT __m128i table_group_times(const ReadyTable *table, size_t scheduler, size_t cell) {
  __m128i ports = group_look_up(table_port_times(table, scheduler), table->port_columns + cell);
  return _mm_max_epu8(ports, load_group(table->ready_times + cell));
}

// The same for a vector of them.
HOT __m256i table_vector_times(const ReadyTable *table, size_t scheduler, size_t cell) {
  __m256i ports = cells_look_up(table_port_times(table, scheduler), table->port_columns + cell);
  return _mm256_max_epu8(ports, load_cells(table->ready_times + cell));
}

// Counts a vector of times from `cycles` later on. Returns a bit for each that is TIME_LATER, and must be posted again.
HOT uint32_t shift_times(uint8_t *bytes, Cycle cycles) {
  __m256i times = load_cells(bytes);
  __m256i later = _mm256_set1_epi8((char)TIME_LATER);
  __m256i is_kept = _mm256_cmpeq_epi8(_mm256_max_epu8(times, later), times);
  __m256i shift = _mm256_andnot_si256(is_kept, _mm256_set1_epi8((char)min64(cycles, UINT8_MAX)));
  _mm256_store_si256((__m256i *)bytes, _mm256_subs_epu8(times, shift));
  return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(times, later));
}

// The first cycle in which a column's port, or the scheduler itself, is free.
HOT Cycle table_column_cycle(const TableMap *map, const Sm *sm, uint32_t number, uint32_t column) {
  const Scheduler *scheduler = &sm->schedulers[number];
  if (column == SCHEDULER_COLUMN) return scheduler->idle_from;
  return port_ready_cycle(sm_issue_config(sm), *scheduler->ports[map->ports[column]]);
}

HOT void table_move_origin(ReadyTable *table, TableShape shape, const TableMap *map, const Sm *sm, Cycle origin) {
  Cycle cycles = origin - table->origin;
  table->origin = origin;
  for (uint32_t first = 0; first < shape.vector_count * VECTOR_CELLS; first += VECTOR_CELLS)
    for (uint32_t left = shift_times(table->ready_times + first, cycles); left; left &= left - 1) {
      uint32_t cell = first + lowest_bit(left);
      table->ready_times[cell] =
          table_time(origin, next_tick(sm_issue_config(sm), wait_cycle(table_warp(shape, sm, cell)->ready)));
    }
  for (uint32_t first = 0; first < shape.schedulers; first += VECTOR_CELLS / COLUMN_COUNT)
    for (uint32_t left = shift_times(table->port_times[first], cycles); left; left &= left - 1) {
      uint32_t number = first + lowest_bit(left) / COLUMN_COUNT;
      uint32_t column = lowest_bit(left) % COLUMN_COUNT;
      table->port_times[number][column] = table_time(origin, table_column_cycle(map, sm, number, column));
    }
}

// The first cycle in which a warp can issue, given the time of the first choice. NEVER or more if none is known.
HOT Cycle table_next_cycle(const ReadyTable *table, TableShape shape, const Sm *sm, uint32_t time) {
  if (time != TIME_LATER) return time == TIME_UNKNOWN ? NEVER : table->origin + time;
  Cycle first = NEVER;
  for (uint32_t vector = 0; vector < shape.vector_count; vector++) {
    __m256i unknown =
        _mm256_cmpeq_epi8(load_cells(table->ready_times + vector * VECTOR_CELLS), _mm256_set1_epi8((char)TIME_UNKNOWN));
    for (uint32_t left = ~(uint32_t)_mm256_movemask_epi8(unknown); left; left &= left - 1) {
      uint32_t cell = vector * VECTOR_CELLS + lowest_bit(left);
      const Scheduler *scheduler = &sm->schedulers[table_scheduler_of(shape, cell)];
      first = min64(first, scheduler_issue_cycle(scheduler, sm_issue_config(sm), table_warp(shape, sm, cell)));
    }
  }
  return first;
}
