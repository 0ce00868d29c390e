// Each work-group adds up the lengths of its vectors.
kernel void lengths(global const float2 *vectors, global float *sums, local float *shared) {
  const size_t item = get_local_id(0);
  const float2 vector = vectors[get_global_id(0)];
  shared[item] = round(hypot(vector.x, vector.y));
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < step)
      shared[item] += shared[item + step];
  }
  if (item == 0)
    sums[get_group_id(0)] = shared[0];
}
