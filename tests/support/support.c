#include "tests/support/support.h"

#include "sim/base/arena.h"
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static Arena paths;
static char folder[] = "/tmp/warpfarm-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static void remove_folder(void) {
  nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  arena_free(&paths);
}

const char *scratch_path(const char *name) {
  if (!paths.newest) {
    assert_non_null(mkdtemp(folder));
    atexit(remove_folder);
  }
  char *path = arena_printf(&paths, "%s/%s", folder, name);
  for (char *slash = strchr(path + sizeof folder, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  return path;
}

const char *scratch_file(const char *name, const char *text) {
  const char *path = scratch_path(name);
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  fputs(text, file);
  assert_int_equal(fclose(file), 0);
  return path;
}

void scratch_flip_bit(const char *path, off_t offset) {
  int file = open(path, O_RDWR);
  char byte;
  assert_int_equal(pread(file, &byte, 1, offset), 1);
  byte = (char)(byte ^ 1 << offset % 8);
  assert_int_equal(pwrite(file, &byte, 1, offset), 1);
  close(file);
}

off_t scratch_size(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  return status.st_size;
}
