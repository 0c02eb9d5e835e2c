// What a sweep shows, in sentences of plain text. Each function gives none where it has nothing to say.
#pragma once
#include "analysis/report/study.h"

// Around words that should stand out. They are characters for private use.
#define STRESS "\ue000"
#define STRESS_END "\ue001"

// The winner, and the designs that beat it in area, in energy or on one workload.
Phrases findings_best(const Study *study);
// The least, the greatest and the mean speed-up.
Phrases findings_baseline(const Study *study);
// How soon a search came near what it ended with.
Phrases findings_search(const Study *study);
// What the shares of the factors are shares of, and what they leave over.
Phrases findings_variance(const Study *study);
// For each factor: where more stops helping, which word is best, or why it had no effect.
Phrases findings_knees(const Study *study);
// The commonest bottlenecks.
Phrases findings_limits(const Study *study);
// For each reason why points have no result, where in the sweep those are.
Phrases findings_not_ok(const Study *study);

// "12% faster than" or "3.10 times as fast as", for a difference of merits that is not negative.
const char *findings_gain(const Study *study, double merit);
// "gains 39%" or "loses 17%", for a difference of merits.
const char *findings_change(const Study *study, double merit);
// The factor's value at a step of its curve.
const char *findings_step(const Study *study, const Curve *curve, size_t step);
// A sentence, after a blank, on what the mean over the workloads hides of a factor. It is empty if they agree.
const char *findings_by_workload(const Study *study, const Curve *curve);
