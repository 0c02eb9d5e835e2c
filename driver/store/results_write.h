// Writes a result file from a manifest and the rows that a journal has.
#pragma once
#include "driver/store/hdf5/writer.h"
#include "driver/store/journal/journal.h"
#include "driver/store/results.h"

// Fills a new file, which the caller closes. `go_on` may be NULL; it is asked after each block of rows, and if it says
// no, this fails. `outcomes`, unless NULL, counts the rows.
bool results_write(HdfFile *file, Journal *journal, bool (*go_on)(void), Outcomes *outcomes, Error *error);
// The message for a file that could not be written or closed.
bool results_write_fail(Error *error);
