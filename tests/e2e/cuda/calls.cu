// Uses the CUDA runtime as ordinary programs do, through NVIDIA's own headers, and checks each answer.
// With an argument, it does one thing that cannot be captured instead.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == cudaSuccess)

__constant__ int offsets[2] = {10, 20};
__device__ int total;
__managed__ int managed = 7;

struct Large {
  int values[1500];
};

static __global__ void add(int *data, int n, char amount, double times) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += int(amount * times);
}

__global__ void use_symbols(Large large) { atomicAdd(&total, offsets[threadIdx.x % 2] + managed + large.values[1499]); }

__global__ void __launch_bounds__(128) reverse(int *data) {
  __shared__ int fixed[16];
  extern __shared__ int words[];
  words[threadIdx.x + 16000] = fixed[threadIdx.x % 16] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = words[16000 + blockDim.x - 1 - threadIdx.x] + 0 * *(volatile int *)fixed;
}

__global__ void rotate(int *data) {
  int value = data[(blockIdx.x + 1) % gridDim.x];
  cooperative_groups::this_grid().sync();
  data[blockIdx.x] = value;
}

__global__ void talk(int n) {
  int *own = (int *)malloc(n * sizeof(int));
  own[n - 1] = -n;
  printf("[%d %5.2f %s %c %llx %-3u|%*d %%]\n", own[n - 1], 1.5f, "text", 'c', 1ULL << 40, 7u, 4, 2);
  free(own);
  assert(n != 13);
  if (malloc(1 << 30)) printf("the heap has no end\n");
}

static void device() {
  cudaDeviceProp gpu;
  int count, value;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDeviceProperties(&gpu, 0));
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrClockRate, 0));
  printf("%d x %s: sm_%d%d, %d SMs, %d threads, %d blocks, %zu + %zu shared, %d L2, %d kHz\n", count, gpu.name,
         gpu.major, gpu.minor, gpu.multiProcessorCount, gpu.maxThreadsPerMultiProcessor, gpu.maxBlocksPerMultiProcessor,
         gpu.sharedMemPerBlockOptin, gpu.reservedSharedMemPerBlock, gpu.l2CacheSize, value);
  CHECK(gpu.warpSize == 32 && gpu.maxGridSize[2] == 65535 && gpu.cooperativeLaunch && gpu.managedMemory &&
        gpu.memoryPoolsSupported && gpu.unifiedAddressing && gpu.hostRegisterSupported && !gpu.clusterLaunch);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0));
  CHECK(value == gpu.sharedMemPerMultiprocessor);
  CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice && cudaPeekAtLastError() == cudaErrorInvalidDevice);
  CHECK(!strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidDevice") && !cudaGetLastError());
}

static void memory() {
  std::vector<int> host(256, 1);
  int *data, *alias, *pinned;
  cudaPointerAttributes kind;
  OK(cudaMallocAsync(&data, 1024, 0));
  OK(cudaMemcpy(data, host.data(), 1024, cudaMemcpyDefault));
  add<<<2, 128>>>(data, 255, 2, 1.5);
  OK(cudaMallocHost(&pinned, 1024));
  OK(cudaMemcpyAsync(pinned, data, 1024, cudaMemcpyDeviceToHost));
  CHECK(pinned[254] == 4 && pinned[255] == 1);
  CHECK(cudaMemcpy(data + 1, pinned, 1024, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  OK(cudaHostRegister(host.data(), 1024, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&alias, host.data(), 0));
  add<<<1, 32>>>(alias, 1, 1, 1);
  CHECK(host[0] == 2 && !cudaPointerGetAttributes(&kind, &host[9]) && kind.devicePointer == alias + 9);
  CHECK(!cudaPointerGetAttributes(&kind, data + 3) && kind.type == cudaMemoryTypeDevice && !kind.hostPointer);
  OK(cudaHostUnregister(host.data()));
  CHECK(!cudaPointerGetAttributes(&kind, host.data()) && kind.type == cudaMemoryTypeUnregistered);
  OK(cudaFreeAsync(data, 0));
  CHECK(cudaFree(data) == cudaErrorInvalidValue && cudaFree(pinned) == cudaErrorInvalidValue);
  OK(cudaMalloc(&alias, 100));
  CHECK(alias == data && cudaMalloc(&data, 1ULL << 50) == cudaErrorMemoryAllocation && cudaGetLastError());
}

static void boxes() {
  char in[2][3][4], out[3][2] = {};
  for (int i = 0; i < 24; i++) (&in[0][0][0])[i] = i;
  cudaMemcpy3DParms copy = {};
  OK(cudaMalloc3D(&copy.dstPtr, make_cudaExtent(8, 4, 3)));
  OK(cudaMemset3D(copy.dstPtr, 99, make_cudaExtent(8, 4, 3)));
  copy.srcPtr = make_cudaPitchedPtr(in, 4, 4, 3);
  copy.srcPos = make_cudaPos(1, 1, 0);
  copy.dstPos = make_cudaPos(2, 0, 1);
  copy.extent = make_cudaExtent(3, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  size_t pitch = copy.dstPtr.pitch;
  OK(cudaMemcpy2D(out, 2, (char *)copy.dstPtr.ptr + 2 * 4 * pitch + 1, pitch, 2, 3, cudaMemcpyDeviceToHost));
  CHECK(pitch == 512 && out[0][0] == 99 && out[0][1] == in[1][1][1] && out[1][1] == in[1][2][1] && out[2][1] == 99);
}

static void symbols() {
  static Large large;
  int value = 30;
  size_t size;
  large.values[1499] = 100;
  managed++;
  OK(cudaMemcpyToSymbol(offsets, &value, 4, 4));
  use_symbols<<<1, 2>>>(large);
  OK(cudaMemcpyFromSymbol(&value, total, 4));
  CHECK(value == 10 + 30 + 2 * 108 && !cudaGetSymbolSize(&size, offsets) && size == 8);
  CHECK(cudaMemcpyToSymbol(offsets, &value, 4, 8) == cudaErrorInvalidValue && cudaGetLastError());
}

static void launches() {
  int *data, blocks;
  cudaFuncAttributes own;
  OK(cudaMallocManaged(&data, 128));
  for (int i = 0; i < 32; i++) data[i] = i;
  OK(cudaFuncGetAttributes(&own, reverse));
  CHECK(own.sharedSizeBytes == 64 && own.maxThreadsPerBlock == 128 && own.numRegs && own.ptxVersion >= 75);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 1024, 0));
  CHECK(blocks == 1 || blocks == 2);
  reverse<<<1, 32, 64200>>>(data);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 64200));
  reverse<<<1, 32, 64200>>>(data);
  CHECK(data[0] == 31);
  void *arguments[] = {&data};
  OK(cudaLaunchCooperativeKernel((void *)rotate, 3, 32, arguments));
  cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  cudaLaunchConfig_t config = {3, 32, 0, 0, &attribute, 1};
  OK(cudaLaunchKernelEx(&config, rotate, data));
  CHECK(data[0] == 29 && data[1] == 31 && data[2] == 30);
}

static void streams() {
  cudaStream_t stream;
  cudaEvent_t start, end;
  float milliseconds;
  int *data;
  OK(cudaMallocManaged(&data, 4));
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(!cudaEventCreate(&start) && !cudaEventCreate(&end) && !cudaEventRecord(start, stream));
  std::thread threads[4];
  for (auto &thread : threads)
    thread = std::thread([=] {
      for (int i = 0; i < 20; i++) add<<<1, 1, 0, cudaStreamPerThread>>>(data, 1, 1, 1);
    });
  for (auto &thread : threads) thread.join();
  OK(cudaLaunchHostFunc(stream, [](void *data) { *(int *)data *= 2; }, data));
  CHECK(!cudaEventRecord(end, stream) && !cudaEventSynchronize(end) && *data == 160);
  CHECK(!cudaEventElapsedTime(&milliseconds, start, end) && milliseconds > 0);
  CHECK(!cudaStreamDestroy(stream) && cudaStreamQuery(stream) == cudaErrorInvalidResourceHandle && cudaGetLastError());
}

static void fail(char how) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {2, 32, 0, 0, &attribute, 1};
  if (how == 'a') talk<<<1, 1>>>(13);
  if (how == 'c') cudaLaunchKernelEx(&config, talk, 1);
  if (how == 'g') cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);
  if (how == 'n') add<<<1, 1>>>(nullptr, 1, 1, 1);
}

int main(int argc, char **argv) {
  if (argc > 1) return fail(*argv[1]), 0;
  device();
  memory();
  boxes();
  symbols();
  launches();
  streams();
  talk<<<1, 1>>>(3);
  OK(cudaGetLastError());
  OK(cudaDeviceReset());
}
