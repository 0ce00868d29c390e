// Loads a code object on an AMD GPU and starts its kernels, with nothing but the HSA runtime.
// A failure is a std::runtime_error. This code has not yet run on a GPU.
#pragma once

#include <hsa/hsa.h>

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

struct NoGpu : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The exit status that test harnesses read as "skipped".
constexpr int NoGpuStatus = 77;

struct GpuLaunch {
  std::string kernel;
  /// In work-items.
  std::array<uint32_t, 3> grid = {1, 1, 1};
  std::array<uint32_t, 3> group = {1, 1, 1};
  unsigned dimensions = 1;
  /// Beyond the kernel's own.
  uint32_t extraLdsBytes = 0;
  /// The kernel-argument segment, with the hidden arguments that the kernel reads.
  std::span<const std::byte> arguments;
};

class Gpu {
public:
  /// Opens the first GPU of this name, such as gfx1100, or throws NoGpu.
  Gpu(const std::string &name, std::string codeObject);
  Gpu(const Gpu &) = delete;
  Gpu &operator=(const Gpu &) = delete;

  /// A copy of `contents` that both the host and the GPU can use, as long as this object lives.
  void *share(std::span<const std::byte> contents, size_t leastBytes = 1);
  /// Returns when the kernel has finished.
  void run(const GpuLaunch &launch);
  const hsa_queue_t *commandQueue() const { return queue; }

private:
  /// Shutting the runtime down releases all that was made with it.
  struct Runtime {
    Runtime();
    ~Runtime() { hsa_shut_down(); }
  };

  void findAgent(const std::string &name);
  void findSharedRegion();
  void load();

  /// The runtime reads it for as long as it is loaded.
  std::string codeObject;
  Runtime runtime;
  hsa_agent_t agent{};
  hsa_region_t sharedRegion{};
  hsa_executable_t executable{};
  hsa_queue_t *queue = nullptr;
};
