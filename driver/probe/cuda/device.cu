// Prints the GPU's properties as YAML, for ../device.c. It has no kernel, so it runs whatever the GPU's generation.
#include "check.cuh"

int main() {
  cudaDeviceProp properties;
  size_t free_bytes, total_bytes;
  check(cudaGetDeviceProperties(&properties, 0));
  check(cudaMemGetInfo(&free_bytes, &total_bytes));
  printf("name: |-\n  %s\n", properties.name);
  printf("sm: %d\n", 10 * properties.major + properties.minor);
  printf("sms: %d\n", properties.multiProcessorCount);
  printf("threads_per_sm: %d\n", properties.maxThreadsPerMultiProcessor);
  printf("blocks_per_sm: %d\n", properties.maxBlocksPerMultiProcessor);
  printf("registers_per_sm: %d\n", properties.regsPerMultiprocessor);
  printf("shared_bytes_per_sm: %zu\n", properties.sharedMemPerMultiprocessor);
  printf("shared_bytes_per_block: %zu\n", properties.sharedMemPerBlockOptin);
  printf("shared_reserved_bytes: %zu\n", properties.reservedSharedMemPerBlock);
  printf("l2_bytes: %d\n", properties.l2CacheSize);
  printf("memory_khz: %d\n", attribute(cudaDevAttrMemoryClockRate));
  printf("memory_pins: %d\n", properties.memoryBusWidth);
  printf("free_mib: %zu\n", free_bytes >> 20);
}
