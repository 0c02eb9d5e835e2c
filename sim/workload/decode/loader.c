#include "sim/workload/decode/loader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int loader_temporary_file(Loader *loader) {
  if (loader->temporary >= 0) return loader->temporary;
  const char *folder = getenv("TMPDIR");
  char *path = arena_printf(&loader->own, "%s/warpfarm-XXXXXX", folder && *folder ? folder : "/tmp");
  if ((loader->temporary = mkostemp(path, O_CLOEXEC)) >= 0) unlink(path);
  return loader->temporary;
}
