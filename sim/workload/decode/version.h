// The decoder's version is part of a workload's identity: one trace gives other results under another decoder.
// It reads like "1.9f3c2a71": a revision, and a digest of the opcode table.
#pragma once

// Raise it whenever some trace decodes to something else than before. test_decoder_version.c fails until you have.
enum { DECODER_REVISION = 3 };
enum { DECODER_VERSION_SIZE = 24 };

void decoder_version(char version[DECODER_VERSION_SIZE]);
