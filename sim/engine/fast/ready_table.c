#include "sim/engine/fast/ready_table.h"

// Returns whether all have got a column. Credits come first, since a warp may wait very long for one.
static bool number_ports(TableMap *map, Columns *columns, const SmSetup *setup, uint32_t column_limit) {
  uint32_t count = 0;
  memset(columns->of_port, SCHEDULER_COLUMN, sizeof columns->of_port);
  memset(columns->lenders, SCHEDULER_COLUMN, sizeof columns->lenders);
  PortSet left = setup->layout.ports & ~port_bit(PORT_NONE);
  for (; left && count < column_limit; count++) {
    map->ports[count] = (Port)highest_bit(left);
    columns->of_port[map->ports[count]] = (uint8_t)count;
    left &= ~port_bit(map->ports[count]);
  }
  for (uint32_t column = 0; column < count; column++)
    columns->lenders[column] = columns->of_port[setup->config.lenders[map->ports[column]]];
  return !left;
}

void table_lay_out(TableShape *shape, TableMap *map, Columns *columns, const SmSetup *setup, uint32_t port_limit) {
  uint32_t schedulers = setup->config.issue.schedulers;
  uint32_t warp_slots = setup->layout.warp_slots;
  *shape = (TableShape){.schedulers = schedulers};
  while (table_first_cell(*shape, schedulers) < warp_slots) shape->group_shift++;
  shape->vector_count = (uint32_t)divide_up(table_first_cell(*shape, schedulers), VECTOR_CELLS);
  assert(shape->vector_count <= VECTOR_LIMIT);
  for (uint32_t number = 0; number < schedulers; number++)
    for (uint32_t slot = number, cell = (uint32_t)table_first_cell(*shape, number); slot < warp_slots;
         slot += schedulers)
      map->cells[slot] = (uint16_t)cell++;
  shape->lacks_columns =
      !number_ports(map, columns, setup, port_limit ? min32(port_limit, SCHEDULER_COLUMN) : SCHEDULER_COLUMN);
}

void table_create(ReadyTable *table, TableShape shape, const Columns *columns, Cycle origin) {
  table->columns = *columns;
  memset(table->choice_times, TIME_UNKNOWN, sizeof table->choice_times);
  memset(table->ready_times, TIME_UNKNOWN, shape.vector_count * VECTOR_CELLS);
  memset(table->port_columns, SCHEDULER_COLUMN, shape.vector_count * VECTOR_CELLS);
  memset(table->port_times, 0, sizeof table->port_times);
  table->origin = origin;
}
