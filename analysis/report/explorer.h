// The part of a report in which the reader explores the designs: its elements, and the data that its scripts draw.
#pragma once
#include "analysis/report/html.h"
#include "analysis/report/study.h"

void explorer_write(Html html, const Study *study);
// At most `limit` rows of the study, best first. The reader may choose any two of `metrics` as goals.
Rows explorer_choose_rows(const Study *study, Phrases metrics, size_t limit);
// Whether the reader's goal starts as "more is better".
bool explorer_is_max(const Study *study, const char *metric);
