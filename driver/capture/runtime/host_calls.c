// printf gets its format and a pointer to its values, each of which lies at its natural alignment. It prints at once.
// The heap is one buffer. Pieces have sizes that are powers of two, and a freed one waits for the next of its size.
#include "driver/capture/runtime/host_calls.h"

#include "driver/capture/runtime/device.h"
#include "driver/capture/runtime/memory.h"
#include "sim/base/arena.h"
#include "sim/base/bits.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_LIMIT = 1 << 14, SPECIFIER_LIMIT = 64, HEAP_UNIT = 16, SIZE_CLASSES = 64 };

typedef struct {
  const Caller *caller;
  uint64_t address; // of the next value
  uint64_t count;   // of those taken
  bool has_failed;  // some byte does not exist
} PrintedValues;

// A longer text is cut.
static bool read_text(const Caller *caller, uint64_t address, char *text, size_t size) {
  text[size - 1] = '\0';
  for (size_t i = 0; i + 1 < size; i++) {
    if (!emulator_read(caller, address + i, &text[i], 1)) return text[i] = '\0', false;
    if (!text[i]) break;
  }
  return true;
}

static uint64_t take_value(PrintedValues *values, size_t size) {
  uint64_t bits = 0;
  values->address = round_up(values->address, size);
  values->has_failed |= !emulator_read(values->caller, values->address, &bits, size);
  values->address += size;
  values->count++;
  return bits;
}

// Copies the flags, width and precision that follow a %, with a value in the place of each *. Gives what comes next.
static const char *copy_options(const char *at, PrintedValues *values, char specifier[SPECIFIER_LIMIT]) {
  enum { ROOM_FOR_END = 20 };
  size_t length = 0;
  specifier[length++] = '%';
  for (; *at && strchr("-+ #0123456789.*", *at) && length < SPECIFIER_LIMIT - ROOM_FOR_END; at++)
    if (*at == '*')
      length += (size_t)snprintf(specifier + length, ROOM_FOR_END, "%d", (int)take_value(values, sizeof(int)));
    else
      specifier[length++] = *at;
  specifier[length] = '\0';
  return at;
}

static void print_text(const char *specifier, PrintedValues *values) {
  static char text[TEXT_LIMIT];
  uint64_t address = take_value(values, sizeof address);
  values->has_failed |= address && !read_text(values->caller, address, text, sizeof text);
  printf(specifier, address ? text : "(null)");
}

// Prints the conversion that starts at this %, and gives what follows it. An unknown one is printed as it stands.
static const char *print_conversion(const char *start, PrintedValues *values) {
  char specifier[SPECIFIER_LIMIT];
  const char *size = copy_options(start + 1, values, specifier), *at = size + strspn(size, "hlzjtL");
  bool is_integer = *at && strchr("diouxX", *at), is_long = at > size && *size != 'h';
  const char *own_size = !is_integer ? "" : is_long ? "ll" : at == size ? "" : size[1] == 'h' ? "hh" : "h";
  snprintf(strchr(specifier, '\0'), sizeof "llx", "%s%c", own_size, *at);
  if (*at == '%') {
    putchar('%');
  } else if (*at == 's') {
    print_text(specifier, values);
  } else if (*at == 'p') {
    printf(specifier, pointer_to(take_value(values, sizeof(void *))));
  } else if (is_integer && is_long) {
    printf(specifier, (long long)take_value(values, sizeof(long long)));
  } else if (is_integer || *at == 'c') {
    printf(specifier, (int)take_value(values, sizeof(int)));
  } else if (*at && strchr("aAeEfFgG", *at)) {
    double real;
    memcpy(&real, &(uint64_t){take_value(values, sizeof real)}, sizeof real);
    printf(specifier, real);
  } else {
    fwrite(start, 1, (size_t)(at - start), stdout);
    return at;
  }
  return at + 1;
}

// As on a GPU, the result is the number of values.
static bool print(const Caller *caller, uint64_t *result, Error *error) {
  static char format[TEXT_LIMIT];
  PrintedValues values = {.caller = caller, .address = caller->arguments[1]};
  if (!read_text(caller, caller->arguments[0], format, sizeof format))
    return error_set(error, "the format of printf lies in no buffer");
  for (const char *at = format; *at && !values.has_failed;)
    if (*at == '%')
      at = print_conversion(at, &values);
    else
      putchar(*at++);
  *result = values.count;
  return !values.has_failed || error_set(error, "a value of printf lies in no buffer");
}

static bool fail_assertion(const Caller *caller, Error *error) {
  char condition[256], file[256];
  read_text(caller, caller->arguments[0], condition, sizeof condition);
  read_text(caller, caller->arguments[1], file, sizeof file);
  return error_set(error, "the assertion '%s' of %s:%u failed", condition, file, (uint32_t)caller->arguments[2]);
}

static struct {
  uint64_t start; // 0 until device code first allocates
  uint64_t size;
  uint64_t used;
  uint8_t *classes; // for each unit, the logarithm of the size of the piece in use that starts there; or 0
  VECTOR(uint64_t) freed[SIZE_CLASSES];
} heap;

// It has twice the program's limit, which rounding up then never takes from.
static void make_heap(void) {
  heap.size = 2 * min64(device_heap_bytes(), MEMORY_BYTES);
  heap.start = address_of(memory_allocate_internal(heap.size));
  heap.classes = memset(runtime_resize(NULL, heap.size / HEAP_UNIT + 1, 1), 0, heap.size / HEAP_UNIT + 1);
}

static uint64_t allocate(uint64_t size) {
  if (!heap.start) make_heap();
  if (size > heap.size / 2) return 0;
  size = round_up(max64(size, 1), HEAP_UNIT);
  uint32_t size_class = highest_bit(size - 1) + 1;
  uint64_t offset = heap.used;
  if (heap.freed[size_class].count) {
    offset = heap.freed[size_class].items[--heap.freed[size_class].count];
  } else {
    if (1ULL << size_class > heap.size - heap.used) return 0;
    heap.used += 1ULL << size_class;
  }
  heap.classes[offset / HEAP_UNIT] = (uint8_t)size_class;
  return heap.start + offset;
}

static bool release(uint64_t address, Error *error) {
  uint64_t offset = address - heap.start;
  if (!address) return true;
  if (offset >= heap.used || offset % HEAP_UNIT || !heap.classes[offset / HEAP_UNIT])
    return error_set(error, "free gets 0x%" PRIx64 ", which malloc has not given out", address);
  uint8_t *size_class = &heap.classes[offset / HEAP_UNIT];
  *RUNTIME_ADD(heap.freed[*size_class]) = offset;
  *size_class = 0;
  return true;
}

void host_calls_reset(void) {
  if (heap.start) memory_release(heap.start);
  free(heap.classes);
  for (size_t i = 0; i < SIZE_CLASSES; i++) free(heap.freed[i].items);
  memset(&heap, 0, sizeof heap);
}

bool host_calls_serve(void *context, HostCall call, const Caller *caller, uint64_t *result, Error *error) {
  (void)context;
  *result = 0;
  switch (call) {
  case HOST_CALL_VPRINTF: return print(caller, result, error);
  case HOST_CALL_ASSERTFAIL: return fail_assertion(caller, error);
  case HOST_CALL_MALLOC: *result = allocate(caller->arguments[0]); return true;
  case HOST_CALL_FREE: return release(caller->arguments[0], error);
  case HOST_CALL_COUNT: break;
  }
  return error_set(error, "the code calls a function that the runtime lacks");
}
