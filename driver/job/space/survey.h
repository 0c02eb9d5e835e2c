// One pass over all candidates, for what only evaluation can tell: which of them `where` keeps, and what the derived
// columns hold. The points are the kept candidates, numbered without gaps. They are marked in a bitmap, which is the
// only part of a space that grows with the number of points.
#pragma once
#include "driver/job/space/space.h"

bool survey_run(Space *space, Error *error);
// The candidate that a point is.
uint64_t survey_candidate(const Space *space, uint64_t number);
// A condition that reads a missing value does not apply to the point, which stays.
bool survey_test_where(const Space *space, SpacePoint *point, bool *keep, Error *error);
