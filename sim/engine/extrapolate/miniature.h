// A miniature is a part of the GPU: some SMs, with their share of L2, DRAM and the links. It runs the same share of
// each grid, so it takes as many waves and cycles as the whole, and its L2 fills when the whole one does.
// That holds only while blocks share few data, since fewer of them run together, and while they are even.
#pragma once
#include "sim/engine/extrapolate/sketch.h"

// The fewest SMs that can stand for the machine in this program. All of them, if it has no miniature.
uint32_t miniature_sms(const Machine *machine, const Program *program, Sketchbook *book);
Machine miniature_create(const Machine *whole, uint32_t sms);
// How many blocks of a launch it runs. They are the first.
uint32_t miniature_blocks(const Machine *whole, const Machine *miniature, const Kernel *kernel);
// What the whole GPU counts in a launch in which the miniature has counted `tally`.
Tally miniature_enlarge(const Machine *whole, const Machine *miniature, Sketchbook *book, Sketch *sketch,
                        const Tally *tally);
