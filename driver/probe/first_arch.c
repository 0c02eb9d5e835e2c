#include "driver/probe/first_arch.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { COMMENT_COLUMN = 30, TITLE_LIMIT = 100, NARROWEST_HBM_PINS = 1024 };

__attribute__((format(printf, 4, 5))) static void print_value(FILE *out, const char *name, int64_t value,
                                                              const char *origin, ...) {
  va_list arguments;
  int length = fprintf(out, "%s: %" PRId64, name, value);
  fprintf(out, "%*s# ", length < COMMENT_COLUMN ? COMMENT_COLUMN - length : 1, "");
  va_start(arguments, origin);
  vfprintf(out, origin, arguments);
  va_end(arguments);
  fputc('\n', out);
}

static void print_title(FILE *out, const char *name) {
  fputs("title: '", out);
  for (size_t i = 0; name[i] && i < TITLE_LIMIT; i++) {
    if (name[i] == '\'') fputc('\'', out);
    fputc(isprint((unsigned char)name[i]) ? name[i] : '?', out);
  }
  fputs("'\n", out);
}

static void print_sms(FILE *out, const Arch *base, const Device *device, const Cases *cases) {
  const Machine *machine = &base->machine;
  print_value(out, "sms", device->sms, "device");
  print_value(out, "clock_mhz", cases->clock_mhz, "device: cycles counted against its timer");
  print_value(out, "reference_clock_mhz", cases->clock_mhz, "device: the clock of the measurements");
  print_value(out, "launch_latency", 0, "device: the measurements leave it out");
  print_value(out, "threads_per_sm", device->threads_per_sm, "device");
  print_value(out, "blocks_per_sm", device->blocks_per_sm, "device");
  print_value(out, "registers_per_sm", device->registers_per_sm, "device");
  print_value(out, "shared_kib", device->shared_bytes_per_sm / 1024, "device");
  print_value(out, "shared_reserved_bytes", device->shared_reserved_bytes, "device");
  if (device->sms == machine->sms) return;
  print_value(out, "clusters", (device->sms * machine->clusters + machine->sms - 1) / machine->sms,
              "estimate: of the size that they have in %s", base->name);
  if (machine->paired_sms) print_value(out, "paired_sms", 0, "estimate: those of %s belong to its layout", base->name);
}

static void print_l2(FILE *out, const Arch *base, const Device *device) {
  const Machine *machine = &base->machine;
  int64_t kib = device->l2_bytes / 1024;
  double slices_per_part = (double)(kib * machine->l2_slices) / (double)(machine->l2_kib * machine->l2_partitions);
  print_value(out, "l2_kib", kib, "device");
  print_value(out, "l2_slices", (int64_t)ceil(slices_per_part) * machine->l2_partitions,
              "estimate: of the size that they have in %s", base->name);
}

// GDDR and LPDDR have 16 pins a channel. HBM2 has 128, and HBM3, from Hopper on, pseudo-channels of 32.
static int64_t channel_pins(const Device *device) {
  return device->memory_pins < NARROWEST_HBM_PINS ? 16 : device->sm < 90 ? 128 : 32;
}

// Data move on both edges of the clock. The drivers of some integrated GPUs tell a clock that is too low, or none.
static void print_dram(FILE *out, const Arch *base, const Device *device, const Cases *cases) {
  double told_gbps = 2e-6 * (double)device->memory_khz * (double)device->memory_pins / 8;
  double seen_gbps =
      1e-3 * (double)(cases->stream_bytes * cases->clock_mhz) / (double)cases->list.items[cases->stream].cycles;
  if (told_gbps >= seen_gbps)
    print_value(out, "dram_gbps", llround(told_gbps), "device: %" PRId64 " MHz on %" PRId64 " pins",
                device->memory_khz / 1000, device->memory_pins);
  else
    print_value(out, "dram_gbps", (int64_t)ceil(seen_gbps / base->machine.dram_efficiency),
                "estimate: a stream read %.0f GB/s, and the driver tells a peak of %.0f", seen_gbps, told_gbps);
  int64_t pins = channel_pins(device);
  if (device->memory_pins >= pins)
    print_value(out, "dram_channels", device->memory_pins / pins, "estimate: one for each %" PRId64 " pins", pins);
}

void first_arch_print(FILE *out, const Arch *base, const Device *device, const Cases *cases) {
  fprintf(out, "# Written by `warpfarm probe`. What is not set here is the base's, until `warpfarm fit` adjusts it.\n");
  fprintf(out, "base: %s\n", base->name);
  print_title(out, device->name);
  fprintf(out, "aliases: [sm_%" PRId64 "]\n\n", device->sm);
  print_sms(out, base, device, cases);
  print_l2(out, base, device);
  print_dram(out, base, device, cases);
}
