#include "driver/explain/catalog/describe.h"

#include "driver/job/inputs/launches.h"
#include "driver/process/command.h"
#include "sim/base/bits.h"
#include "sim/io/json.h"
#include "sim/io/unicode.h"
#include "sim/machine/arch.h"
#include "sim/workload/workload.h"

bool describe_arch(Arena *arena, const char *name, Error *error) {
  Arch arch;
  char buffer[VALUE_TEXT_SIZE];
  if (!arch_load(name, NULL, &arch, error)) return false;
  if (*arch.warning.message) command_warn("%s", arch.warning.message);
  printf("# %s, with every parameter\ntitle: ", unicode_printable(arena, arch.name));
  json_print(arena, stdout, json_of_text(arena, arch.title));
  putchar('\n');
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    int width = printf("%s: %s", param->name, value_text(machine_get(&arch.machine, param), buffer));
    printf("%*s # %s%s%s\n", width < 32 ? 32 - width : 0, "", param->unit, *param->unit ? ": " : "",
           param->description);
  }
  return true;
}

static void describe_kernel(Arena *arena, const Workload *workload) {
  char buffer[VALUE_TEXT_SIZE];
  puts(workload->param_count ? "# Parameters, with their defaults:" : "# This kernel has no parameters.");
  for (size_t i = 0; i < workload->param_count; i++) {
    const KernelParam *param = &workload->params[i];
    int width = printf("#   %s = %s", param->name, value_text(param->fallback, buffer));
    printf("%*s %s\n", width < 28 ? 28 - width : 0, "", unicode_printable(arena, param->description));
  }
  command_print(stdout, "\n%s", workload->text);
}

static void describe_trace(Arena *arena, const App *app) {
  const Workload *workload = app->workload;
  const char *const names[] = {"launch", "blocks", "warps", "registers", "shared_bytes"};
  Table table = {.row_count = app->launches ? app->launch_count : workload->program.count};
  for (size_t i = 0; i < LENGTH(names); i++)
    table_add(arena, &table, (Column){.name = names[i], .kind = VALUE_INTEGER});
  table_add(arena, &table, (Column){.name = "kernel", .kind = VALUE_WORD});
  for (size_t row = 0; row < table.row_count; row++) {
    uint64_t number = app_launch_number(app, row);
    const Kernel *kernel = &workload->program.launches[number - 1];
    const int64_t numbers[] = {(int64_t)number, kernel->blocks, kernel->warps, kernel->registers, kernel->shared_bytes};
    for (size_t i = 0; i < LENGTH(numbers); i++) column_set(&table.columns[i], row, value_of_integer(numbers[i]));
    column_set(&table.columns[LENGTH(numbers)], row, value_of_word(kernel->name));
  }
  printf("A trace, with sha256 %s\n\n", workload->sha256);
  table_print(&table, stdout);
}

bool describe_workload(Arena *arena, const char *name, const Values *launches, Error *error) {
  Workload workload;
  App app = {.workload = &workload};
  bool ok = launches_open(&workload, name, &(LaunchLists){.items = &launches, .count = 1}, error) &&
            (launches_choose(arena, launches, &app, error) || error_locate(error, "--launches", 0));
  if (ok && workload.text) describe_kernel(arena, &workload);
  if (ok && !workload.text) describe_trace(arena, &app);
  workload_close(&workload);
  return ok;
}

static void print_names(const Table *heads, Role role, const char *title) {
  enum { INDENT = 12, WIDTH = 100 };
  int width = printf("%-*s", INDENT - 1, title);
  for (const Column *head = heads->columns; head < heads->columns + heads->column_count; head++) {
    if (head->role != role || head->origin == ORIGIN_ARCH || head->origin == ORIGIN_KERNEL) continue;
    int name_width = (int)unicode_width(head->name);
    if (width + name_width >= WIDTH) width = printf("\n%*s", INDENT - 1, "");
    putchar(' ');
    unicode_print(head->name, stdout);
    width += 1 + name_width;
  }
  putchar('\n');
}

void describe_columns(const Table *table) {
  print_names(table, ROLE_LABEL, "labels");
  print_names(table, ROLE_PARAMETER, "parameters");
  print_names(table, ROLE_METRIC, "metrics");
}
