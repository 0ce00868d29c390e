#include "gpu.h"

#include <algorithm>
#include <atomic>

namespace {

std::string describe(hsa_status_t status) {
  const char *text = "unknown error";
  hsa_status_string(status, &text);
  return text;
}

void check(hsa_status_t status, const std::string &action) {
  if (status != HSA_STATUS_SUCCESS)
    throw std::runtime_error("cannot " + action + ": " + describe(status));
}

/// A callback for the runtime's iterators, which appends to a vector.
template <typename Item> hsa_status_t collect(Item item, void *items) {
  static_cast<std::vector<Item> *>(items)->push_back(item);
  return HSA_STATUS_SUCCESS;
}

template <typename Value>
Value ask(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t question) {
  Value value{};
  check(hsa_executable_symbol_get_info(symbol, question, &value), "inspect the kernel");
  return value;
}

} // namespace

Gpu::Runtime::Runtime() {
  if (const hsa_status_t status = hsa_init(); status != HSA_STATUS_SUCCESS)
    throw NoGpu("no AMD GPU: the HSA runtime did not start. It needs the amdgpu driver and access "
                "to /dev/kfd.");
}

Gpu::Gpu(const std::string &name, std::string codeObject) : codeObject(std::move(codeObject)) {
  findAgent(name);
  findSharedRegion();
  load();
  uint32_t size = 0;
  check(hsa_agent_get_info(agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &size), "size the queue");
  check(hsa_queue_create(agent, size, HSA_QUEUE_TYPE_SINGLE, nullptr, nullptr, UINT32_MAX,
                         UINT32_MAX, &queue),
        "create a queue");
}

void Gpu::findAgent(const std::string &name) {
  std::vector<hsa_agent_t> agents;
  check(hsa_iterate_agents(collect<hsa_agent_t>, &agents), "list the devices");
  std::string others;
  for (const hsa_agent_t candidate : agents) {
    char found[64] = {};
    check(hsa_agent_get_info(candidate, HSA_AGENT_INFO_NAME, found), "name a device");
    if (found == name) {
      agent = candidate;
      return;
    }
    others += std::string(" '") + found + "'";
  }
  throw NoGpu("no AMD GPU is a " + name + "; the devices are" + others);
}

void Gpu::findSharedRegion() {
  std::vector<hsa_region_t> regions;
  check(hsa_agent_iterate_regions(agent, collect<hsa_region_t>, &regions), "list the memories");
  // The region for kernel arguments is host memory that the GPU reaches coherently.
  for (const hsa_region_t region : regions) {
    hsa_region_segment_t segment{};
    uint32_t flags = 0;
    check(hsa_region_get_info(region, HSA_REGION_INFO_SEGMENT, &segment), "inspect a memory");
    if (segment != HSA_REGION_SEGMENT_GLOBAL)
      continue;
    check(hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags), "inspect a memory");
    if ((flags & HSA_REGION_GLOBAL_FLAG_KERNARG) != 0) {
      sharedRegion = region;
      return;
    }
  }
  throw std::runtime_error("the GPU has no memory for kernel arguments");
}

void Gpu::load() {
  hsa_code_object_reader_t reader{};
  check(hsa_code_object_reader_create_from_memory(codeObject.data(), codeObject.size(), &reader),
        "read the code object");
  check(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                  nullptr, &executable),
        "create an executable");
  check(hsa_executable_load_agent_code_object(executable, agent, reader, nullptr, nullptr),
        "load the code object");
  check(hsa_executable_freeze(executable, nullptr), "finish loading the code object");
}

void *Gpu::share(std::span<const std::byte> contents, size_t leastBytes) {
  const size_t bytes = std::max({contents.size(), leastBytes, size_t{1}});
  void *memory = nullptr;
  check(hsa_memory_allocate(sharedRegion, bytes, &memory), "allocate memory");
  std::fill_n(static_cast<std::byte *>(memory), bytes, std::byte{});
  std::ranges::copy(contents, static_cast<std::byte *>(memory));
  return memory;
}

void Gpu::run(const GpuLaunch &launch) {
  hsa_executable_symbol_t symbol{};
  check(hsa_executable_get_symbol_by_name(executable, (launch.kernel + ".kd").c_str(), &agent,
                                          &symbol),
        "find the kernel '" + launch.kernel + "'");
  void *arguments =
      share(launch.arguments,
            ask<uint32_t>(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE));
  hsa_signal_t finished{};
  check(hsa_signal_create(1, 0, nullptr, &finished), "create a signal");

  // Each run waits for its end, so the queue always has room.
  const uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
  auto &packet =
      static_cast<hsa_kernel_dispatch_packet_t *>(queue->base_address)[index % queue->size];
  packet.setup = launch.dimensions << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
  packet.workgroup_size_x = launch.group[0];
  packet.workgroup_size_y = launch.group[1];
  packet.workgroup_size_z = launch.group[2];
  packet.grid_size_x = launch.grid[0];
  packet.grid_size_y = launch.grid[1];
  packet.grid_size_z = launch.grid[2];
  packet.private_segment_size =
      ask<uint32_t>(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE);
  packet.group_segment_size =
      ask<uint32_t>(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE) +
      launch.extraLdsBytes;
  packet.kernel_object = ask<uint64_t>(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT);
  packet.kernarg_address = arguments;
  packet.completion_signal = finished;

  // The header comes last: it hands the packet to the GPU.
  constexpr uint16_t Header = HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE |
                              HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                              HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  std::atomic_ref(packet.header).store(Header, std::memory_order_release);
  hsa_signal_store_screlease(queue->doorbell_signal, static_cast<hsa_signal_value_t>(index));
  while (hsa_signal_wait_scacquire(finished, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                   HSA_WAIT_STATE_BLOCKED) >= 1) {
  }
  check(hsa_signal_destroy(finished), "release the signal");
}
