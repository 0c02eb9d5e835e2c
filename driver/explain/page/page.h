// One point as an HTML page that needs no other file and no network: its findings and verdict, a roofline, and each
// kernel's source beside its stalls.
#pragma once
#include "analysis/report/html.h"
#include "driver/explain/screen.h"

extern const char profile_css[]; // cmake/report.cmake puts it into the program

// The screen must have a profile. Its own `out` is not used.
void point_page_write(const Screen *screen, const Reruns *reruns, FILE *out);

// roofline.c: a figure with its caption, or a note if the run did no arithmetic.
void roofline_write(Html html, const Outcome *outcome);
// listing.c
void listing_write_kernel(Html html, const Screen *screen, const RunKernel *kernel);
// A bar with a part for each reason, in which `full` cycles would fill the whole width.
void listing_write_stalls(Html html, const char *classes, const uint64_t stalls[WARP_STALL_COUNT], uint64_t full);
const char *listing_colour(const char *name); // of a stall of an issue slot; any other name is returned as it is
