#include "driver/process/memory.h"

#include "sim/base/bits.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// A file that is missing, or says "max", sets no limit.
static uint64_t read_limit(const char *folder, const char *group, const char *name) {
  char text[2 * PATH_MAX];
  snprintf(text, sizeof text, "%s%s/%s", folder, group, name);
  FILE *file = fopen(text, "re");
  uint64_t bytes = file && fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
  if (file) fclose(file);
  return bytes ? bytes : UINT64_MAX;
}

// The limit may be that of any group above it. This cuts `group` down.
static uint64_t limit_of_group(const char *folder, char *group, const char *name) {
  uint64_t least = read_limit(folder, group, name);
  for (char *slash; (slash = strrchr(group, '/'));) {
    *slash = '\0';
    least = min64(least, read_limit(folder, group, name));
  }
  return least;
}

// A line reads "0::GROUP" in version 2, and "N:memory:GROUP" in version 1.
static uint64_t limit_of_groups(void) {
  static const char SECOND[] = "0::", FIRST[] = ":memory:";
  uint64_t least = UINT64_MAX;
  FILE *file = fopen("/proc/self/cgroup", "re");
  for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
    line[strcspn(line, "\n")] = '\0';
    char *first = strstr(line, FIRST);
    if (first)
      least = min64(least, limit_of_group("/sys/fs/cgroup/memory", first + strlen(FIRST), "memory.limit_in_bytes"));
    else if (!strncmp(line, SECOND, strlen(SECOND)))
      least = min64(least, limit_of_group("/sys/fs/cgroup", line + strlen(SECOND), "memory.max"));
  }
  if (file) fclose(file);
  return least;
}

size_t memory_own_bytes(double share_of_host) {
  uint64_t host = min64((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE), limit_of_groups());
  struct rlimit space, data;
  getrlimit(RLIMIT_AS, &space);
  getrlimit(RLIMIT_DATA, &data);
  return min64((uint64_t)((double)host * share_of_host), min64(space.rlim_cur, data.rlim_cur));
}
