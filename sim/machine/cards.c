// A product's name only ever chooses a starting point, or words a hint. It never changes a machine.
#include "sim/machine/cards.h"

#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PATTERN_LIMIT = 8, OLDEST_PROBED_SM = 75 };

typedef struct {
  const char *arch;
  const char *patterns[PATTERN_LIMIT]; // of plain names, as in the shell
} Relatives;

// The first match wins, so the workstation cards, such as the RTX 4000 and the RTX 4000 Ada, come before the GeForces.
static const Relatives relatives[] = {
    {"l40", {"rtx*ada*", "l4", "l40*", "l2", "l20", "ad10[0-9]"}},
    {"rtx5090", {"rtxpro*", "rtx50[1-9]0*", "gb20[1-9]*", "gb10", "*spark"}},
    {"t4", {"rtx[3-8]000*", "rtx20[1-9]0*", "gtx16[0-9]0*", "titanrtx", "t4*", "t[126]000", "tu1[01][0-9]"}},
    {"rtx4090", {"rtx40[1-9]0*"}},
    {"rtx3090", {"rtx30[89]0*"}},
    {"rtx3070", {"rtx30[1-7]0*", "rtxa[1-4]000*", "a2", "a16", "ga10[67]"}},
    {"a40", {"rtxa[0-9]*", "a10", "a10[gm]", "a40", "a[2-6][05]00"}},
    {"a100", {"a100*", "a800*", "a30"}},
    {"orin", {"*orin*"}},
    {"b200", {"b[123]00*", "gb[23]00*", "*thor"}},
    {"h200", {"h200*", "gh200*"}},
    {"h100", {"h[18]00", "h[18]00[a-z]*", "h[18]00[89][0-9]g*", "h20*"}},
    {"v100", {"v100*", "[gq]v100*", "titanv", "*xavier*"}},
    {"p100", {"p100", "p100[a-z]*"}},
    {"gtx1080", {"gtx10[0-9]0*", "gt10[0-9]0", "titanx*", "p4", "p40", "p[1-6]000", "tx2*", "gp10[2-8]"}},
    {"tx1", {"nano"}},
    {"gtx980", {"gtx9[0-9]0*", "gtx750*", "gtxtitanx", "m[146]0", "m[2-6]000", "gm[12]0[0-9]"}},
    {"k40", {"k[248]0*", "gtx780*", "gtxtitan*", "titan"}},
    {"gtx680", {"gtx[67][0-9]0*", "k10"}},
    {"gtx560ti", {"gtx[45][56]0*"}},
    {"gtx480", {"gtx[45][0-9]0*", "[cm]20[0-9][05]"}},
};

static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? text : text + strlen(prefix);
}

static bool matches(const char *pattern, const char *plain) { return !fnmatch(pattern, plain, 0); }

// The digits of a compute capability, or NULL if the name is of something else.
static const char *find_generation(const char *name, const char *letters) {
  if (matches("[0-9].[0-9]", name) || matches("1[0-9].[0-9]", name)) return letters;
  const char *digits = after(after(letters, "sm"), "compute"), *end = digits + strspn(digits, "0123456789");
  return digits != letters && end != digits && (!*end || matches("[af]", end)) ? digits : NULL;
}

void cards_plain_name(const char *name, char plain[PLAIN_NAME_SIZE]) {
  static const char *const brands[] = {"nvidia", "geforce", "tesla", "quadro", "jetson", "agx"};
  char letters[PLAIN_NAME_SIZE] = "";
  size_t length = strcspn(name, "("), kept = 0;
  for (size_t i = 0; length < sizeof letters && i < length; i++)
    if (!strchr(" -_.", name[i])) letters[kept++] = (char)tolower((unsigned char)name[i]);
  const char *digits = find_generation(name, letters), *product = letters;
  for (size_t i = 0; i < LENGTH(brands); i++) product = after(product, brands[i]);
  if (digits)
    snprintf(plain, PLAIN_NAME_SIZE, "sm%.*s", (int)min64(strspn(digits, "0123456789"), 8), digits);
  else
    snprintf(plain, PLAIN_NAME_SIZE, "%s", product);
}

// The name of the built-in arch that is most like this product, or NULL if it is not known.
static const char *find_relative(const char *name) {
  char plain[PLAIN_NAME_SIZE];
  cards_plain_name(name, plain);
  for (const Relatives *row = relatives; row < relatives + LENGTH(relatives); row++)
    for (size_t i = 0; i < PATTERN_LIMIT && row->patterns[i]; i++)
      if (matches(row->patterns[i], plain)) return row->arch;
  return NULL;
}

// The same major version is nearest. Then comes an older one, so that the arch has no unit that the GPU lacks.
static double generation_distance(uint32_t sm, uint32_t candidate) {
  double steps = fabs((double)sm - candidate) + (candidate > sm ? 0.5 : 0);
  return sm / 10 == candidate / 10 ? steps : steps + (candidate < sm ? 100 : 1000);
}

// Between 0 and a half, so that it only decides between archs of one generation.
static double product_distance(const Arch *candidate, int64_t sms, const char *relative) {
  if (relative && !strcmp(relative, candidate->name)) return 0;
  double ratio = (double)sms / (double)candidate->machine.sms;
  return 0.4 - 0.3 * (ratio > 1 ? 1 / ratio : ratio);
}

bool cards_nearest(uint32_t sm, int64_t sms, const char *name, Arch *nearest, Error *error) {
  const char *relative = name ? find_relative(name) : NULL;
  double least = INFINITY;
  for (const Embedded *builtin = embedded_archs; builtin->name; builtin++) {
    Arch candidate;
    if (!arch_load(builtin->name, NULL, &candidate, error)) return false;
    double distance = generation_distance(sm, candidate.sm) + product_distance(&candidate, sms, relative);
    if (distance < least) *nearest = candidate;
    least = fmin(least, distance);
  }
  return true;
}

bool cards_suggest(const char *name, Error *error) {
  char plain[PLAIN_NAME_SIZE];
  cards_plain_name(name, plain);
  const char *relative = find_relative(name);
  int64_t sm;
  Arch arch;
  Error ignored;
  bool is_generation = !strncmp(plain, "sm", 2) && text_to_integer(plain + 2, &sm) && sm >= 10 && sm < 1000;
  if (is_generation ? !cards_nearest((uint32_t)sm, 0, NULL, &arch, &ignored)
                    : !relative || !arch_load(relative, NULL, &arch, &ignored))
    return false;
  error_append(error, "; the nearest built-in is '%s', the %s. An arch file can start from it with 'base: %s'",
               arch.name, arch.title, arch.name);
  if (arch.sm >= OLDEST_PROBED_SM) error_append(error, ", and `warpfarm probe` measures a GPU that you have");
  return true;
}
