// Stands in for libFuzzer in the ordinary builds: runs a target on each file of a folder.
#include "tests/fuzz/fuzz.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool replay(DIR *folder, const char *name) {
  int file = openat(dirfd(folder), name, O_RDONLY);
  struct stat status;
  if (file < 0 || fstat(file, &status)) return false;
  uint8_t *data = malloc((size_t)status.st_size);
  bool ok = read(file, data, (size_t)status.st_size) == status.st_size &&
            LLVMFuzzerTestOneInput(data, (size_t)status.st_size) == 0;
  free(data);
  close(file);
  return ok;
}

int main(int argc, char **argv) {
  DIR *folder = argc == 2 ? opendir(argv[1]) : NULL;
  if (!folder) {
    fprintf(stderr, "usage: %s FOLDER_OF_SEEDS\n", argv[0]);
    return 2;
  }
  bool ok = true;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    if (*entry->d_name == '.') continue;
    size_t before = fuzz_accepted;
    fprintf(stderr, "%s: ", entry->d_name);
    bool ran = replay(folder, entry->d_name);
    fprintf(stderr, "%s\n", !ran ? "UNREADABLE OR SKIPPED" : fuzz_accepted > before ? "accepted" : "refused");
    ok &= ran;
  }
  closedir(folder);
  if (!fuzz_accepted) fprintf(stderr, "no seed was accepted, so the fuzzer would start outside the format\n");
  return !ok || !fuzz_accepted;
}
