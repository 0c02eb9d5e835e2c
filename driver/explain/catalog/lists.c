// A topic is one function, which fills rows of text, and one row of `topics`.
#include "driver/explain/catalog/lists.h"

#include "analysis/table/table.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include "sim/io/document.h"
#include "sim/machine/arch.h"
#include "sim/metrics/metrics.h"
#include "sim/workload/workload.h"
#include <string.h>

enum { HEAD_LIMIT = 5 };

typedef struct {
  const char *cells[HEAD_LIMIT];
} ListRow;

typedef VECTOR(ListRow) ListRows;

static const char *number(Arena *arena, double value) { return arena_printf(arena, "%.15g", value); }

static const char *joined(Arena *arena, const char *list, const char *separator, const char *item) {
  return arena_printf(arena, "%s%s%s", list, *list ? separator : "", item);
}

static const char *word_list(Arena *arena, const char *const *words) {
  const char *list = "";
  for (; *words; words++) list = joined(arena, list, ", ", *words);
  return arena_printf(arena, "One of: %s", list);
}

static bool list_archs(Arena *arena, ListRows *rows, Error *error) {
  for (const Embedded *file = embedded_archs; file->name; file++) {
    Arch arch;
    const Node *root = document_parse(arena, file->path, file->text, error);
    if (!root || !arch_load(file->name, NULL, &arch, error)) return false;
    const Node *aliases = document_find(root, "aliases");
    const char *names = "";
    for (size_t i = 0; aliases && i < aliases->count; i++) names = joined(arena, names, ", ", aliases->items[i].text);
    *VECTOR_ADD(arena, *rows, 1) =
        (ListRow){{file->name, arena_printf(arena, "%s", arch.title), number(arena, (double)arch.machine.sms),
                   number(arena, arch.machine.clock_mhz), names}};
  }
  return true;
}

static bool list_kernels(Arena *arena, ListRows *rows, Error *error) {
  for (const Embedded *file = embedded_kernels; file->name; file++) {
    Workload workload = {0};
    bool opened = workload_open(&workload, file->name, error);
    if (opened)
      *VECTOR_ADD(arena, *rows, 1) = (ListRow){{file->name, "", arena_printf(arena, "%s", workload.description)}};
    for (size_t i = 0; opened && i < workload.param_count; i++) {
      const KernelParam *param = &workload.params[i];
      char buffer[VALUE_TEXT_SIZE];
      *VECTOR_ADD(arena, *rows, 1) =
          (ListRow){{"", arena_printf(arena, "%s=%s", param->name, value_text(param->fallback, buffer)),
                     arena_printf(arena, "  %s", param->description ? param->description : "")}};
    }
    workload_close(&workload);
    if (!opened) return false;
  }
  for (const Embedded *file = embedded_programs; file->name; file++) {
    const char *comment = file->text + strspn(file->text, "/ ");
    *VECTOR_ADD(arena, *rows, 1) =
        (ListRow){{file->name, "", arena_printf(arena, "%.*s", (int)strcspn(comment, "\n"), comment)}};
  }
  return true;
}

// A job's title, or else the comment that it opens with.
static bool list_jobs(Arena *arena, ListRows *rows, Error *error) {
  for (const Embedded *file = embedded_jobs; file->name; file++) {
    const Node *root = document_parse(arena, file->path, file->text, error);
    if (!root) return false;
    const Node *meta = document_find(root, "meta");
    const Node *title = meta && meta->kind == NODE_MAP ? document_find(meta, "title") : NULL;
    const char *comment = *file->text == '#' ? file->text + strspn(file->text, "# ") : "";
    const char *text =
        title && title->text ? title->text : arena_printf(arena, "%.*s", (int)strcspn(comment, "\n"), comment);
    *VECTOR_ADD(arena, *rows, 1) = (ListRow){{file->name, text}};
  }
  return true;
}

static bool list_params(Arena *arena, ListRows *rows, Error *error) {
  (void)error;
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    ListRow *row = VECTOR_ADD(arena, *rows, 1);
    if (param->words)
      *row = (ListRow){{param->name, "word", "", param->words[(size_t)param->fallback],
                        arena_printf(arena, "%s. %s", param->description, word_list(arena, param->words))}};
    else
      *row = (ListRow){{param->name, param->unit, arena_printf(arena, "%.15g..%.15g", param->least, param->most),
                        number(arena, param->fallback), param->description}};
  }
  return true;
}

static bool list_metrics(Arena *arena, ListRows *rows, Error *error) {
  (void)error;
  for (const Metric *metric = metrics; metric < metrics + metric_count; metric++) {
    ListRow *row = VECTOR_ADD(arena, *rows, 1);
    *row = (ListRow){{metric->name, metric->words ? "word" : metric->unit, metric->description}};
    if (metric->words) row->cells[2] = joined(arena, metric->description, ". ", word_list(arena, metric->words));
  }
  return true;
}

typedef struct {
  const char *name;
  bool (*fill)(Arena *arena, ListRows *rows, Error *error);
  ListRow heads;
  const char *footnote;
} Topic;

static const Topic topics[] = {
    {"archs",
     list_archs,
     {{"name", "GPU", "SMs", "MHz", "also called"}},
     "'warpfarm show NAME' prints an arch's values."},
    {"kernels", list_kernels, {{"name", "parameter", "meaning"}}, "'warpfarm show NAME' prints a kernel's text."},
    {"jobs",
     list_jobs,
     {{"name", "what it shows"}},
     "'warpfarm run NAME' runs a job, and 'warpfarm show NAME' prints it."},
    {"params",
     list_params,
     {{"name", "unit", "range", "default", "meaning"}},
     "An arch's own value replaces the default. 'warpfarm list kernels' has the kernels' parameters."},
    {"metrics", list_metrics, {{"name", "unit", "meaning"}}, "Shares run from 0 to 1."},
};

static void print_markdown_row(const ListRow *row, size_t count, const char *name_quote) {
  for (size_t i = 0; i < count; i++) {
    const char *quote = !i && *row->cells[i] ? name_quote : "";
    printf("| %s", quote);
    for (const char *at = row->cells[i]; *at; at++) printf("%s%c", strchr("|<*", *at) ? "\\" : "", *at);
    printf("%s ", quote);
  }
  puts("|");
}

static void print_rows(Arena *arena, const Topic *topic, ListRows rows, bool markdown) {
  size_t count = 0;
  while (count < HEAD_LIMIT && topic->heads.cells[count]) count++;
  if (markdown) {
    print_markdown_row(&topic->heads, count, "");
    print_markdown_row(&(ListRow){{"---", "---", "---", "---", "---"}}, count, "");
    for (size_t i = 0; i < rows.count; i++) print_markdown_row(&rows.items[i], count, "`");
    return;
  }
  Table table = {.row_count = rows.count};
  for (size_t i = 0; i < count; i++) {
    Column *column = table_add(arena, &table, (Column){.name = topic->heads.cells[i], .kind = VALUE_WORD});
    for (size_t row = 0; row < rows.count; row++) column->cells[row].word = rows.items[row].cells[i];
  }
  table_print(&table, stdout);
  fflush(stdout);
  fprintf(stderr, "\n%s\n", topic->footnote);
}

bool lists_print(Arena *arena, const char *topic, bool markdown, Error *error) {
  Suggestion suggestion = {.typed = topic};
  for (const Topic *known = topics; known < topics + LENGTH(topics); known++) {
    suggestion_offer(&suggestion, known->name);
    if (strcmp(known->name, topic) != 0) continue;
    ListRows rows = {0};
    if (!known->fill(arena, &rows, error)) return false;
    print_rows(arena, known, rows, markdown);
    return true;
  }
  error_format(error, "there is no list of '%s'", topic);
  if (!error_suggest(error, &suggestion)) error_append(error, "; usage: warpfarm list " LIST_TOPICS);
  return false;
}
