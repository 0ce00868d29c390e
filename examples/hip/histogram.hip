// Counts values by their power of two. HIP's headers would declare the first four lines.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
extern "C" __device__ unsigned long __ockl_get_global_id(unsigned axis);
extern "C" __device__ int __ocml_ilogb_f32(float value);

template <int Bins> __device__ int binOf(float value) {
  const int exponent = __ocml_ilogb_f32(value);
  return exponent < 0 ? 0 : exponent < Bins ? exponent : Bins - 1;
}

extern "C" __global__ void histogram(const float *values, unsigned *counts) {
  __atomic_fetch_add(&counts[binOf<4>(values[__ockl_get_global_id(0)])], 1, __ATOMIC_RELAXED);
}
