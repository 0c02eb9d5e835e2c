// The explanation that `warpfarm sim` prints for an outcome whose status is ok.
// The facts come apart from the verdict, so that they can be read while the machine's reruns are still going.
#pragma once
#include "driver/explain/findings/findings.h"
#include "driver/explain/rerun.h"
#include "sim/machine/arch.h"
#include <stdio.h>

enum { SCREEN_COLUMNS = 100 };

typedef struct {
  FILE *out;
  Arena *arena;
  const Arch *arch; // for its name and title
  const Outcome *outcome;
  RunKernels kernels;
  Profile *profile;         // or NULL
  const Findings *findings; // NULL if none were sought
  bool lists_findings;      // the profile follows, with all of them
} Screen;

void screen_print_facts(const Screen *screen);
void screen_print_verdict(const Screen *screen, const Reruns *reruns);
void screen_print_profile(const Screen *screen); // what --profile adds

// Sentences that the page has too.
const char *screen_title(const Screen *screen);
const char *screen_verdict(const Screen *screen, const Reruns *reruns);
const char *screen_rerun_gain(const Screen *screen, const Rerun *rerun);
const char *screen_rerun_flags(const Screen *screen, const Rerun *rerun);
extern const char screen_stalls_differ[];
