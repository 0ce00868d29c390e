// The section .AMDGPU.config, from which Mesa reads how to set up the hardware for each function.
#pragma once

#include "object/object.h"

namespace lathe::object {

/// Pairs of a register's address and its value.
std::vector<uint32_t> registerSettings(const Program &program);

} // namespace lathe::object
