// A workload's `launches`: the launches of a trace that a job runs, counted from 1. An empty list means all.
#pragma once
#include "driver/job/values.h"
#include "sim/api/mix.h"

// The `launches` of all that use one workload.
typedef VECTOR(const Values *) LaunchLists;

// Reads the value of --launches, which is NULL if the flag is not given.
bool launches_parse_flag(Arena *arena, const char *text, Values *launches, Error *error);
// The launches that any of the lists has. The lists must outlive the choice.
LaunchChoice launches_choice(const LaunchLists *lists);
// Whether the list rises, and stays within a workload of `count` launches.
bool launches_check(const Values *launches, size_t count, Error *error);
// Opens the workload, but decodes only the launches that a list has.
bool launches_open(Workload *workload, const char *path, const LaunchLists *lists, Error *error);
// Like launches_open, but the hash covers the whole trace, and not only the launches up to the last chosen one.
bool launches_open_hashing_all(Workload *workload, const char *path, const LaunchLists *lists, Error *error);
// Checks the list against the application's workload, and gives the application those launches.
bool launches_choose(Arena *arena, const Values *launches, App *app, Error *error);
// The same for a workload of `count` launches, which need not be loaded.
bool launches_choose_among(Arena *arena, const Values *launches, size_t count, App *app, Error *error);
