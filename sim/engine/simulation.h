// A GPU that is fed one launch after another, for callers that do not know them all in advance or want to skip some.
// Its caches stay warm from one to the next. simulate.h has the same in one call.
#pragma once
#include "sim/engine/options.h"

typedef struct Simulation Simulation;

// The machine and the result must outlive the simulation. `options` may be NULL. NULL if memory ran out.
Simulation *simulation_open(const Machine *machine, const Options *options, Result *result, Error *error);

// Whether nothing overlaps in programs that fit the machine, and they have many launches or a grid of several waves.
bool simulation_may_extrapolate(const Machine *machine, const Program *programs, size_t count);
// Lets the simulation predict parts of such a program, unless it has an observer. Call it first, and then
// simulation_restart_count before each simulation_launch, all with this program. False if memory ran out.
bool simulation_extrapolate(Simulation *simulation, const Program *programs, size_t count, Error *error);

// Runs the launches of one program, or those of several programs as applications that share the GPU. They start
// when all earlier launches have ended. `parts`, unless NULL, gets an entry for each launch.
// A launch that does not fit or does not end sets the result's status, after which nothing more is run.
// False if memory ran out or the run was stopped; the simulation can then only be closed.
bool simulation_launch(Simulation *simulation, const Program *programs, size_t count, Part *parts, Error *error);

// Forgets all that has been counted, so that the launches so far only have warmed the caches.
// Until the next call, the observer is told of launches only if `observed`.
void simulation_restart_count(Simulation *simulation, bool observed);

// Completes the result. Call it once, after at least one launch.
void simulation_finish(Simulation *simulation);
void simulation_close(Simulation *simulation);
