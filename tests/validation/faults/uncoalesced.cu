// Each thread adds up a row of a matrix that is stored by rows. The mended matrix is stored by columns.
#include "zeros.cuh"

__global__ void add_rows(int rows, int columns, const float *matrix, float *sums) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int column = 0; column < columns; column++) sum += matrix[MENDED ? column * rows + row : row * columns + column];
  sums[row] = sum;
}

int main() {
  const int rows = 528 * 256, columns = 32;
  for (int launch = 0; launch < LAUNCHES; launch++)
    add_rows<<<rows / 256, 256>>>(rows, columns, zeros(rows * columns), zeros(rows));
  return cudaDeviceSynchronize();
}
