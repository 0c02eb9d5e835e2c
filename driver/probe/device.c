#include "driver/probe/device.h"

#include "sim/base/bits.h"
#include "sim/base/value.h"

enum { OLDEST_SM = 75 };

static bool read_properties(const Node *root, Device *device, Error *error) {
  const struct {
    const char *key;
    int64_t *value;
    int64_t least;
  } numbers[] = {{"sm", &device->sm, 1},
                 {"sms", &device->sms, 1},
                 {"threads_per_sm", &device->threads_per_sm, 1024},
                 {"blocks_per_sm", &device->blocks_per_sm, 1},
                 {"registers_per_sm", &device->registers_per_sm, 1},
                 {"shared_bytes_per_sm", &device->shared_bytes_per_sm, 1},
                 {"shared_bytes_per_block", &device->shared_bytes_per_block, 1},
                 {"shared_reserved_bytes", &device->shared_reserved_bytes, 0},
                 {"l2_bytes", &device->l2_bytes, 1 << 16},
                 {"memory_khz", &device->memory_khz, 0},
                 {"memory_pins", &device->memory_pins, 0},
                 {"free_mib", &device->free_mib, 0}};
  const Node *name = document_find(root, "name");
  if (!name || !name->text) return error_set(error, "it does not tell its name");
  device->name = name->text;
  for (size_t i = 0; i < LENGTH(numbers); i++) {
    const Node *node = document_find(root, numbers[i].key);
    int64_t *value = numbers[i].value;
    if (!node || !node->text || !text_to_integer(node->text, value) || *value < numbers[i].least || *value > INT32_MAX)
      return error_set(error, "it tells no usable %s", numbers[i].key);
  }
  return true;
}

bool device_find(const Workshop *workshop, Device *device, Error *error) {
  const char *const no_flags[] = {NULL};
  if (!workshop_build(workshop, "device", no_flags, error)) return false;
  const Node *root = workshop_run(workshop, "device", NULL, error);
  if (!root) {
    error_place(error, "found no GPU to probe", 0);
    error_append(error, ". It needs an NVIDIA GPU, and a driver that is no older than nvcc; nvidia-smi shows both");
    return false;
  }
  if (!read_properties(root, device, error)) return error_locate(error, "cannot probe the GPU", 0);
  return device->sm >= OLDEST_SM || error_set(error, "the %.100s is sm_%d, and the microbenchmarks need sm_%d or later",
                                              device->name, (int)device->sm, OLDEST_SM);
}
