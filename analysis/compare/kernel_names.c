// A name is reduced to its function, without namespaces, which Nsight Compute shortens, and its variant: the arguments
// of the template, or else the parameters. Demanglers spell lambdas and nested types in ways that cannot be brought
// together. So variants count only where the two lists show that they spell them alike.
#include "analysis/compare/kernel_names.h"

#include "analysis/table/prose.h"
#include "sim/base/bits.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { OWN, OTHER, SIDES };
enum { LABEL_WIDTH = 48 };

typedef struct {
  const char *function;
  const char *variant;   // in its plain form, from its opening bracket on; "" if the name has none
  const char *arguments; // the variant as it is written
} KernelName;

static bool is_word_letter(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

// The end of the brackets that open at `text`, or of the text if they never close.
static const char *skip_brackets(const char *text) {
  for (size_t depth = 0; *text;) {
    depth += *text == '<' || *text == '(';
    depth -= *text == '>' || *text == ')';
    text++;
    if (!depth) break;
  }
  return text;
}

static const char *plain_word(Arena *arena, const char *word, size_t size) {
  static const char *const SYNONYMS[][2] = {
      {"true", "1"}, {"false", "0"}, {"const", ""}, {"void", ""}, {"__int64", "long"}};
  if (isdigit((unsigned char)*word)) size = strspn(word, "0123456789"); // 4ul is 4
  for (size_t i = 0; i < LENGTH(SYNONYMS); i++)
    if (size == strlen(SYNONYMS[i][0]) && !strncmp(word, SYNONYMS[i][0], size)) return SYNONYMS[i][1];
  return arena_printf(arena, "%.*s", (int)size, word);
}

// Drops blanks, namespaces, `const`, and the types of values: "(int)4", "int=4" and "4u" are all 4.
static const char *plain_variant(Arena *arena, const char *text) {
  char *plain = arena_alloc(arena, strlen(text) + 1, 1);
  char *end = plain;
  while (*text) {
    size_t size = 0;
    while (is_word_letter(text[size])) size++;
    bool is_cast = *text == ')' && (isdigit((unsigned char)text[1]) || text[1] == '-');
    if (size && strncmp(text + size, "::", 2) != 0) end = stpcpy(end, plain_word(arena, text, size));
    if (!size && (is_cast || *text == '='))
      while (end > plain && !strchr("<,", end[-1])) end--;
    else if (!size && !strchr(" :", *text))
      *end++ = *text;
    text += max64(size, 1);
  }
  *end = '\0';
  return plain;
}

// The demangler gives up on very long names. The function is the last of the counted words at their start.
static const char *function_of_mangled(Arena *arena, const char *name) {
  const char *function = name;
  const char *at = name + strlen("_Z");
  bool is_nested = *at == 'N';
  for (at += strspn(at, "NL"); isdigit((unsigned char)*at); at += *at == 'L') {
    char *word;
    size_t size = strtoul(at, &word, 10);
    if (size > strlen(word)) break;
    function = arena_printf(arena, "%.*s", (int)size, word);
    at = word + size;
    if (!is_nested) break;
  }
  return function;
}

static KernelName parse(Arena *arena, const char *name) {
  const char *text = prose_demangled(arena, name);
  if (!strncmp(text, "_Z", 2)) return (KernelName){function_of_mangled(arena, text), "", ""};
  const char *start = text + (strncmp(text, "void ", strlen("void ")) ? 0 : strlen("void "));
  const char *at = start;
  while (*at && strncmp(at, " [", 2) != 0) { // nvprof adds the number of the call
    const char *next = *at == '<' || *at == '(' ? skip_brackets(at) : at;
    if (!strncmp(next, "::", 2))
      start = at = next + 2;
    else if (next != at)
      break;
    else
      at++;
  }
  const char *arguments =
      *at == '<' || *at == '(' ? arena_printf(arena, "%.*s", (int)(skip_brackets(at) - at), at) : "";
  return (KernelName){arena_printf(arena, "%.*s", (int)(at - start), start), plain_variant(arena, arguments),
                      arguments};
}

// Template arguments that every demangler spells alike: numbers, and types without arguments of their own.
static bool is_simple(const char *variant) {
  return *variant == '<' && strcspn(variant + 1, "<>()[]{}.&") + 2 == strlen(variant);
}

// What the two lists say about one function.
typedef struct {
  bool has_stray[SIDES]; // a variant that the other list lacks
  bool has_hard_variant;
  size_t variant_count;
} Function;

// One spelling that either list has.
typedef struct {
  KernelName name;
  size_t function;
  size_t variant; // numbered over all functions
  const char *label;
} Spelling;

typedef struct {
  Arena *arena;
  Words texts; // of the spellings
  Words function_names;
  Words variant_names;
  VECTOR(Spelling) spellings;
  VECTOR(Function) functions;
  VECTOR(uint8_t) variant_sides; // a bit for each list that has the variant
} Catalogue;

static Spelling *find_spelling(Catalogue *catalogue, const char *text) {
  Arena *arena = catalogue->arena;
  size_t number = words_add(arena, &catalogue->texts, text);
  if (number < catalogue->spellings.count) return &catalogue->spellings.items[number];
  KernelName name = parse(arena, text);
  size_t function = words_add(arena, &catalogue->function_names, name.function);
  size_t variant = words_add(arena, &catalogue->variant_names, arena_printf(arena, "%zu %s", function, name.variant));
  if (function == catalogue->functions.count) *VECTOR_ADD(arena, catalogue->functions, 1) = (Function){0};
  if (variant == catalogue->variant_sides.count) {
    *VECTOR_ADD(arena, catalogue->variant_sides, 1) = 0;
    catalogue->functions.items[function].variant_count++;
  }
  *VECTOR_ADD(arena, catalogue->spellings, 1) = (Spelling){name, function, variant, NULL};
  return &catalogue->spellings.items[number];
}

static void describe_functions(Catalogue *catalogue) {
  for (size_t i = 0; i < catalogue->spellings.count; i++) {
    const Spelling *spelling = &catalogue->spellings.items[i];
    Function *function = &catalogue->functions.items[spelling->function];
    function->has_hard_variant |= !is_simple(spelling->name.variant);
    for (unsigned side = 0; side < SIDES; side++) {
      function->has_stray[side] |= catalogue->variant_sides.items[spelling->variant] == 1 << side;
    }
  }
}

static bool keeps_variants_apart(const Function *function) {
  return function->variant_count > 1 &&
         (!function->has_hard_variant || !function->has_stray[OWN] || !function->has_stray[OTHER]);
}

// Labels that are the same when cut get a number.
static void make_labels(Catalogue *catalogue) {
  Arena *arena = catalogue->arena;
  Words kernels = {0};
  Words taken = {0};
  const char **labels = arena_alloc(arena, catalogue->spellings.count, sizeof *labels);
  for (size_t i = 0; i < catalogue->spellings.count; i++) {
    Spelling *spelling = &catalogue->spellings.items[i];
    bool is_apart = keeps_variants_apart(&catalogue->functions.items[spelling->function]);
    const char *identity = arena_printf(arena, "%zu %s", spelling->function, is_apart ? spelling->name.variant : "");
    size_t kernel = words_add(arena, &kernels, identity);
    if (!labels[kernel]) {
      const char *whole =
          arena_printf(arena, "%s%s", spelling->name.function, is_apart ? spelling->name.arguments : "");
      const char *label = prose_label(arena, whole, LABEL_WIDTH);
      while (!words_add_new(arena, &taken, label)) label = arena_printf(arena, "%s #%zu", label, kernel + 1);
      labels[kernel] = label;
    }
    spelling->label = labels[kernel];
  }
}

void kernel_names_unify(Arena *arena, KernelNames own, KernelNames other) {
  const KernelNames lists[SIDES] = {own, other};
  Catalogue catalogue = {.arena = arena};
  for (unsigned side = 0; side < SIDES; side++)
    for (size_t i = 0; i < lists[side].count; i++) {
      if (!lists[side].names[i]) continue;
      size_t variant = find_spelling(&catalogue, lists[side].names[i])->variant;
      catalogue.variant_sides.items[variant] |= (uint8_t)(1 << side);
    }
  describe_functions(&catalogue);
  make_labels(&catalogue);
  for (unsigned side = 0; side < SIDES; side++)
    for (size_t i = 0; i < lists[side].count; i++)
      if (lists[side].names[i]) lists[side].names[i] = find_spelling(&catalogue, lists[side].names[i])->label;
}
