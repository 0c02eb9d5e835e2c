// Runs the kernels of cases.py on a GPU, and prints a line of answers for each: a digest of all outputs, or, for an
// approximate case, the first two output words of some threads.
//
//     measure CASES.cubin [ALL_OUTPUTS] < NAMES
//
// ALL_OUTPUTS gets every word, case after case, to show where a digest differs.
#include "tests/validation/opcodes/inputs.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

static void check(cudaError_t status, const char *what) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
  exit(1);
}

static void print_answers(const char *name, uint32_t outputs[CASE_THREADS][OUTPUT_WORDS]) {
  printf("%s", name);
  if (!strstr(name, "_near"))
    printf(" %016llx", (unsigned long long)digest_outputs(outputs));
  else
    for (uint32_t thread = 0; thread < CASE_THREADS; thread += NEAR_STRIDE)
      printf(" %llx", (unsigned long long)outputs[thread][1] << 32 | outputs[thread][0]);
  printf("\n");
}

int main(int count, char **arguments) {
  static uint32_t inputs[CASE_THREADS][INPUT_WORDS], outputs[CASE_THREADS][OUTPUT_WORDS];
  cudaLibrary_t library;
  void *device_inputs, *device_outputs;
  if (count < 2) return 2;
  FILE *all = count > 2 ? fopen(arguments[2], "wb") : NULL;
  check(cudaLibraryLoadFromFile(&library, arguments[1], NULL, NULL, 0, NULL, NULL, 0), arguments[1]);
  check(cudaMalloc(&device_inputs, sizeof inputs), "inputs");
  check(cudaMalloc(&device_outputs, sizeof outputs), "outputs");
  for (char name[512]; scanf("%511s", name) == 1;) {
    cudaKernel_t kernel;
    void *parameters[] = {&device_inputs, &device_outputs};
    make_inputs(name[0], inputs);
    check(cudaMemcpy(device_inputs, inputs, sizeof inputs, cudaMemcpyHostToDevice), name);
    check(cudaLibraryGetKernel(&kernel, library, name), name);
    check(cudaLaunchKernel((const void *)kernel, CASE_THREADS / CASE_BLOCK, CASE_BLOCK, parameters), name);
    check(cudaMemcpy(outputs, device_outputs, sizeof outputs, cudaMemcpyDeviceToHost), name);
    print_answers(name, outputs);
    if (all) fwrite(outputs, sizeof outputs, 1, all);
  }
  return all && fclose(all);
}
