// A green context limits a stream to some of the GPU's SMs. Link with -lcuda.
#pragma once
#include <cstdlib>
#include <cuda.h>

// A stream whose kernels run on `sms` SMs only.
inline cudaStream_t stream_on(unsigned sms) {
  CUdevResource all, part;
  CUdevResourceDesc description;
  CUgreenCtx context;
  CUstream stream;
  unsigned groups = 1;
  if (cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM)) exit(1);
  if (sms == all.sm.smCount) return nullptr;
  if (cuDevSmResourceSplitByCount(&part, &groups, &all, nullptr, 0, sms) || part.sm.smCount != sms ||
      cuDevResourceGenerateDesc(&description, &part, 1) ||
      cuGreenCtxCreate(&context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM) ||
      cuGreenCtxStreamCreate(&stream, context, CU_STREAM_NON_BLOCKING, 0))
    exit(1);
  return stream;
}
