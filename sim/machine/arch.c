// Loads an arch: first its base, if it has one, and then its own values on top.
// A name means a built-in if one answers to it, and a file otherwise, so `./h100` reaches a file of that name.
// If there is no such file either, other spellings of a built-in count, such as `RTX 4090` and `sm_90a`.
// The files being loaded form a chain on the stack, in which a cycle of bases shows as a file that is there already.
#include "sim/machine/arch.h"

#include "sim/base/embedded.h"
#include "sim/io/document.h"
#include "sim/io/text.h"
#include "sim/io/unicode.h"
#include "sim/machine/cards.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { BASE_DEPTH_LIMIT = 64, ARCH_FILE_LIMIT = 1 << 20 };

typedef struct ArchSource {
  const struct ArchSource *user; // the arch whose base this is, or NULL
  const char *path;
  const char *text; // of a built-in; NULL for a file
  const char *name;
  const char *folder;     // from which its base's path starts, or NULL
  struct stat file;       // all zero for a built-in
  const ArchFiles *files; // or NULL
} ArchSource;

static const char *const other_keys[] = {"base", "title", "aliases", NULL};

bool arch_is_key(const char *key) {
  for (size_t i = 0; other_keys[i]; i++)
    if (!strcmp(other_keys[i], key)) return true;
  return machine_find_param(key);
}

bool arch_is_gpgpusim_config(const char *text) {
  for (const char *line = text; line; line = strchr(line, '\n')) {
    line += strspn(line, " \t\n");
    if (!strncmp(line, "-gpgpu_", strlen("-gpgpu_")) || !strncmp(line, "-trace_opcode_", strlen("-trace_opcode_")))
      return true;
  }
  return false;
}

static bool is_path(const char *name) { return strchr(name, '/') || strstr(name, ".yaml"); }

typedef bool NameTest(const char *known, Suggestion *suggestion);

static bool names_match(const char *known, Suggestion *suggestion) {
  suggestion_offer(suggestion, known);
  return !strcasecmp(known, suggestion->typed);
}

// Brackets may name another product, as in `H100 (PCIe)`, so a name that has them must be a whole title.
static bool plain_names_match(const char *known, Suggestion *suggestion) {
  if (strchr(suggestion->typed, '(')) return !strcasecmp(known, suggestion->typed);
  char plain_known[PLAIN_NAME_SIZE], plain_typed[PLAIN_NAME_SIZE];
  cards_plain_name(known, plain_known);
  cards_plain_name(suggestion->typed, plain_typed);
  return !strcmp(plain_known, plain_typed);
}

// Leaves *found NULL if no built-in has the name that `suggestion` holds.
static bool find_builtin(Arena *arena, NameTest *matches, Suggestion *suggestion, const Embedded **found,
                         Error *error) {
  for (*found = embedded_archs; (*found)->name; ++*found)
    if (matches((*found)->name, suggestion)) return true;
  // Looking for an alias costs a parse of each arch, which a path is spared.
  for (*found = embedded_archs; !is_path(suggestion->typed) && (*found)->name; ++*found) {
    const Node *root = document_parse(arena, (*found)->path, (*found)->text, error);
    if (!root) return false;
    if (matches == plain_names_match && matches(document_find(root, "title")->text, suggestion)) return true;
    const Node *aliases = document_find(root, "aliases");
    for (size_t i = 0; aliases && i < aliases->count; i++)
      if (matches(aliases->items[i].text, suggestion)) return true;
  }
  *found = NULL;
  return true;
}

static bool report_unknown(const char *path, const Suggestion *suggestion, Error *error) {
  error_format(error, "unknown arch '%.200s': it is not built in, and there is no file '%.400s'", suggestion->typed,
               path);
  if (!is_path(suggestion->typed) && cards_suggest(suggestion->typed, error)) return false;
  if (error_suggest(error, suggestion)) return false;
  for (const Embedded *arch = embedded_archs; arch->name; arch++)
    error_append(error, "%s%s", arch == embedded_archs ? "; the built-in archs are " : ", ", arch->name);
  return false;
}

static void split_path(Arena *arena, ArchSource *source) {
  const char *slash = strrchr(source->path, '/');
  const char *file = slash ? slash + 1 : source->path;
  const char *dot = strrchr(file, '.');
  source->name = dot && dot != file ? arena_printf(arena, "%.*s", (int)(dot - file), file) : file;
  source->folder = slash ? arena_printf(arena, "%.*s", (int)(slash - source->path), source->path) : NULL;
}

static bool check_chain(const ArchSource *source, Error *error) {
  int depth = 0;
  for (const ArchSource *user = source->user; user; user = user->user) {
    if (user->file.st_dev == source->file.st_dev && user->file.st_ino == source->file.st_ino)
      return error_set(error, "a cycle of bases: '%s' would be built on itself", source->path);
    if (++depth > BASE_DEPTH_LIMIT) return error_set(error, "bases nest more than %d deep", BASE_DEPTH_LIMIT);
  }
  return true;
}

static bool take_builtin(const Embedded *builtin, ArchSource *source) {
  *source = (ArchSource){.user = source->user, .path = builtin->path, .text = builtin->text, .name = builtin->name};
  return true;
}

// Works out what `name` stands for. The caller locates the error.
static bool resolve(Arena *arena, const char *name, const char *folder, ArchSource *source, Error *error) {
  Suggestion suggestion = {.typed = name};
  const Embedded *builtin;
  if (!*name) return error_set(error, "the arch's name is empty");
  if (!find_builtin(arena, names_match, &suggestion, &builtin, error)) return false;
  if (builtin) return take_builtin(builtin, source);
  source->path = folder && *name != '/' ? arena_printf(arena, "%s/%s", folder, name) : name;
  if (stat(source->path, &source->file)) {
    if (errno != ENOENT) return error_at(error, source->path, 0, "%s", strerror(errno));
    if (!find_builtin(arena, plain_names_match, &suggestion, &builtin, error)) return false;
    return builtin ? take_builtin(builtin, source) : report_unknown(source->path, &suggestion, error);
  }
  split_path(arena, source);
  if (source->files) source->files->reads(source->files->context, source->path);
  return check_chain(source, error);
}

static bool report_unknown_key(const char *key, Error *error) {
  Suggestion suggestion = {.typed = key};
  for (size_t i = 0; i < machine_param_count; i++) suggestion_offer(&suggestion, machine_params[i].name);
  for (size_t i = 0; other_keys[i]; i++) suggestion_offer(&suggestion, other_keys[i]);
  error_format(error, "unknown parameter '%.200s'", key);
  if (!error_suggest(error, &suggestion)) error_append(error, "; `warpfarm list params` names them all");
  return false;
}

static void take_generation(const Node *aliases, Arch *arch) {
  for (size_t i = 0; i < aliases->count; i++) {
    const char *alias = aliases->items[i].text;
    int64_t sm;
    if (alias && !strncmp(alias, "sm_", 3) && text_to_integer(alias + 3, &sm) && sm > 0 && sm <= UINT16_MAX)
      arch->sm = (uint32_t)sm;
  }
}

static bool apply_entry(const Node *entry, Arch *arch, Error *error) {
  const Param *param = machine_find_param(entry->key);
  bool title = !strcmp(entry->key, "title");
  if (!strcmp(entry->key, "aliases")) take_generation(entry, arch);
  if (!strcmp(entry->key, "base") || !strcmp(entry->key, "aliases")) return true;
  if (!param && !title) return report_unknown_key(entry->key, error);
  if (entry->kind != NODE_TEXT) return error_set(error, "%s takes one value here; sweeps belong in a job", entry->key);
  if (title)
    return (size_t)snprintf(arch->title, sizeof arch->title, "%s", entry->text) < sizeof arch->title ||
           error_set(error, "the title is longer than %zu bytes", sizeof arch->title - 1);
  Value value;
  return machine_parse(param, entry->text, &value, error) && machine_set(&arch->machine, param, value, error);
}

static bool load(Arena *arena, const ArchSource *source, Arch *arch, Error *error);

static bool load_base(Arena *arena, const ArchSource *user, const Node *base, Arch *arch, Error *error) {
  ArchSource source = {.user = user, .files = user->files};
  if (base->kind != NODE_TEXT) return error_at(error, user->path, base->line, "base takes one arch or file");
  if (!resolve(arena, base->text, user->folder, &source, error)) return error_locate(error, user->path, base->line);
  if (!load(arena, &source, arch, error)) return false;
  snprintf(arch->title, sizeof arch->title, "based on %s", source.name);
  return true;
}

// Whoever gives a clock and the latencies of memory together has most likely measured them together.
static void warn_of_reference_clock(const ArchSource *source, const Node *root, Arch *arch) {
  const Machine *machine = &arch->machine;
  const Node *latency = document_find(root, "dram_latency");
  if (!latency) latency = document_find(root, "l2_latency");
  if (document_find(root, "reference_clock_mhz"))
    arch->warning = (Error){0};
  else if (latency && document_find(root, "clock_mhz") && machine->clock_mhz != machine->reference_clock_mhz)
    error_format(&arch->warning,
                 "%s:%zu: %s counts cycles of the base's %.15g MHz, not of this clock_mhz; add 'reference_clock_mhz: "
                 "%.15g' if it was measured at this clock, or 'reference_clock_mhz: %.15g' to leave it so",
                 source->path, latency->line, latency->key, machine->reference_clock_mhz, machine->clock_mhz,
                 machine->reference_clock_mhz);
}

static bool load(Arena *arena, const ArchSource *source, Arch *arch, Error *error) {
  const char *text = source->text ? source->text : text_read_at_most(arena, source->path, ARCH_FILE_LIMIT, error);
  if (text && arch_is_gpgpusim_config(text))
    return error_at(error, source->path, 0,
                    "this is a configuration of GPGPU-Sim or Accel-Sim; make an arch of it with `warpfarm import "
                    "gpgpusim.config trace.config > arch.yaml`");
  const Node *root = text ? document_parse(arena, source->path, text, error) : NULL;
  if (!root) return false;
  if (root->kind != NODE_MAP || !root->count)
    return error_at(error, source->path, root->line, "an arch file holds lines such as 'base: h100' and 'sms: 66'");
  const Node *base = document_find(root, "base");
  if (base && !load_base(arena, source, base, arch, error)) return false;
  for (size_t i = 0; i < root->count; i++)
    if (!apply_entry(&root->items[i], arch, error)) return error_locate(error, source->path, root->items[i].line);
  Machine *machine = &arch->machine;
  if (!base && !document_find(root, "reference_clock_mhz")) machine->reference_clock_mhz = machine->clock_mhz;
  if (!base && !document_find(root, "l2_clock_mhz")) machine->l2_clock_mhz = machine->clock_mhz;
  bool sets_l2_clock = !base || document_find(root, "l2_clock_mhz");
  if (sets_l2_clock && !document_find(root, "reference_l2_clock_mhz"))
    machine->reference_l2_clock_mhz = machine->l2_clock_mhz;
  warn_of_reference_clock(source, root, arch);
  return true;
}

typedef struct {
  const char *name;
  const char *folder;
  const ArchFiles *files;
  Arch *arch;
} ArchRequest;

// A release that adds a built-in must not silently take the name from a user's file.
static void warn_of_hidden_file(Arena *arena, const ArchRequest *request) {
  const char *path = request->folder ? arena_printf(arena, "%s/%s", request->folder, request->name) : request->name;
  struct stat file;
  if (!stat(path, &file) && S_ISREG(file.st_mode))
    error_format(&request->arch->warning, "'%s' means the built-in arch; for the file of that name, write './%s'",
                 request->name, request->name);
}

static bool load_requested(Arena *arena, void *context, Error *error) {
  const ArchRequest *request = context;
  Arch *arch = request->arch;
  ArchSource source = {.files = request->files};
  *arch = (Arch){.machine = machine_defaults()};
  if (!resolve(arena, request->name, request->folder, &source, error)) return false;
  source.name = unicode_valid(arena, source.name);
  if ((size_t)snprintf(arch->name, sizeof arch->name, "%s", source.name) >= sizeof arch->name)
    return error_at(error, source.path, 0, "the name is longer than %zu bytes", sizeof arch->name - 1);
  if (!load(arena, &source, arch, error)) return false;
  if (source.text) warn_of_hidden_file(arena, request);
  return true;
}

bool arch_load(const char *name, const char *folder, Arch *arch, Error *error) {
  return arch_load_telling(name, folder, NULL, arch, error);
}

bool arch_load_telling(const char *name, const char *folder, const ArchFiles *files, Arch *arch, Error *error) {
  Arena arena = {0};
  ArchRequest request = {name, folder && *folder ? folder : NULL, files, arch};
  bool loaded = arena_guard(&arena, load_requested, &request, error);
  arena_free(&arena);
  return loaded;
}
