// The plots that suit a study.
#pragma once
#include "analysis/plot/chart.h"
#include "analysis/report/study.h"

typedef VECTOR(Chart) Charts;

Charts figures_make(const Study *study);
