#include "driver/farm/fit/origins.h"

#include "sim/io/document.h"
#include "sim/io/text.h"
#include <ctype.h>
#include <string.h>

typedef struct {
  Arena *arena;
  VECTOR(const char *) paths; // each file before its base
} Chain;

static void note_file(void *context, const char *path) {
  Chain *chain = context;
  *VECTOR_ADD(chain->arena, chain->paths, 1) = arena_printf(chain->arena, "%s", path);
}

static bool says_device(const char *comment) {
  return !strncmp(comment, "device", strlen("device")) && !isalnum((unsigned char)comment[strlen("device")]);
}

// Empty if there is none. The line holds a parameter, whose value has no # in it.
static const char *comment_on_line(Arena *arena, const char *text, size_t line) {
  for (const char *end; line > 1 && (end = strchr(text, '\n')); line--) text = end + 1;
  text += strcspn(text, "#\n");
  text += strspn(text, "# \t");
  return arena_printf(arena, "%.*s", (int)strcspn(text, "\n"), text);
}

static void set_once(Origins *origins, const char *name, const char *text) {
  const Param *param = machine_find_param(name);
  if (param && !origins_text(origins, param)) origins->texts[param - machine_params] = text;
}

// Of what an earlier fit wrote, the origin stays, but not what its table left open.
static const char *origin_of_entry(Arena *arena, const char *file, const char *text, const Node *entry) {
  const char *comment = comment_on_line(arena, text, entry->line), *doubt = strstr(comment, ORIGINS_DOUBT);
  if (doubt) comment = arena_printf(arena, "%.*s", (int)(doubt - comment), comment);
  if (says_device(comment)) return comment;
  return arena_printf(arena, "base %s%s%s", file, *comment ? ": " : "", comment);
}

// Sets `rest` to the name of what gives the values that the file lacks.
static bool read_file(Arena *arena, const char *path, Origins *origins, const char **rest, Error *error) {
  const char *text = text_read(arena, path, error), *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
  const Node *root = text ? document_parse(arena, path, text, error) : NULL;
  if (!root) return false;
  for (const Node *entry = root->items; entry < root->items + root->count; entry++)
    set_once(origins, entry->key, origin_of_entry(arena, file, text, entry));
  const Node *l2_clock = document_find(root, "l2_clock_mhz"), *base = document_find(root, "base");
  if (l2_clock) set_once(origins, "reference_l2_clock_mhz", origin_of_entry(arena, file, text, l2_clock));
  *rest = base ? base->text : file;
  return true;
}

bool origins_read(Arena *arena, const char *base, Origins *origins, Error *error) {
  Chain chain = {.arena = arena};
  Arch arch;
  if (!arch_load_telling(base, NULL, &(ArchFiles){&chain, note_file}, &arch, error)) return false;
  const char *rest = arch.name;
  origins->texts = arena_alloc(arena, machine_param_count, sizeof(char *));
  for (size_t i = 0; i < chain.paths.count; i++)
    if (!read_file(arena, chain.paths.items[i], origins, &rest, error)) return false;
  for (size_t i = 0; i < machine_param_count; i++)
    set_once(origins, machine_params[i].name, arena_printf(arena, "base %s", rest));
  return true;
}

bool origins_is_device(const Origins *origins, const Param *param) { return says_device(origins_text(origins, param)); }
