// Runs examples/saxpy.ll on a GPU.
//
//   c++ -std=c++20 run_saxpy.cpp gpu.cpp -lhsa-runtime64 -o run-saxpy
//   lathe compile ../saxpy.ll -mcpu=gfx1100 -o saxpy.hsaco
//   ./run-saxpy gfx1100 saxpy.hsaco
#include "gpu.h"

#include <fstream>
#include <iostream>
#include <sstream>

namespace {

/// As `llvm-readelf --notes saxpy.hsaco` lists them.
struct Arguments {
  float a;
  const void *x;
  void *y;
  uint32_t n;
  // The hidden arguments, as far as the kernel reads them.
  alignas(8) uint32_t groupCounts[3];
  uint16_t groupSizes[3];
};

void runSaxpy(const std::string &gpuName, const std::string &path) {
  std::ostringstream codeObject;
  if (!(codeObject << std::ifstream(path, std::ios::binary).rdbuf()))
    throw std::runtime_error("cannot read " + path);
  Gpu gpu(gpuName, codeObject.str());

  constexpr uint32_t Count = 4;
  const float x[Count] = {1, 2, 3, 4};
  const float y[Count] = {10, 20, 30, 40};
  const Arguments arguments{.a = 2,
                            .x = gpu.share(std::as_bytes(std::span(x))),
                            .y = gpu.share(std::as_bytes(std::span(y))),
                            .n = Count,
                            .groupCounts = {1, 1, 1},
                            .groupSizes = {Count, 1, 1}};
  gpu.run({.kernel = "saxpy",
           .grid = {Count, 1, 1},
           .group = {Count, 1, 1},
           .arguments = std::as_bytes(std::span(&arguments, 1))});

  std::cout << "y:";
  for (const float value : std::span(static_cast<const float *>(arguments.y), Count))
    std::cout << ' ' << value;
  std::cout << '\n';
}

} // namespace

int main(int count, char **words) {
  try {
    if (count != 3)
      throw std::runtime_error("usage: run-saxpy GPU CODE_OBJECT");
    runSaxpy(words[1], words[2]);
    return 0;
  } catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return dynamic_cast<const NoGpu *>(&error) != nullptr ? NoGpuStatus : 1;
  }
}
