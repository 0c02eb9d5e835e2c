// The colours are mostly Paul Tol's, for colour-blind readers. Waits for memory are blue, and for arithmetic warm.
#include "analysis/plot/stall_style.h"

#include "sim/base/bits.h"
#include <string.h>

// clang-format off
static const StallStyle STYLES[] = {
    {"issued",        "#117733", '#'},
    {"issue",         "#44AA99", 'i'},
    {"branch",        "#999933", '<'},
    {"dependency",    "#DDCC77", 'o'},
    {"shared",        "#88CCEE", '~'},
    {"memory",        "#0072B2", '='},
    {"barrier",       "#AA4499", '|'},
    {"fetch",         "#882255", 'f'},
    {"launch",        "#FFAABB", '>'},
    {"register_bank", "#8C510A", 'r'},
    {"unit",          "#E66100", 'x'},
    {"memory_queue",  "#332288", '+'},
    {"no_warp",       "#DDDDDD", '.'},
    {"warp_limit",    "#222222", 'w'},
    {"other",         "#888888", ':'}};
// clang-format on

const StallStyle *stall_style_find(const char *name) {
  for (size_t i = 0; i < LENGTH(STYLES); i++)
    if (!strcmp(STYLES[i].name, name)) return &STYLES[i];
  return NULL;
}
