// What a driver does around a shader: reading its settings, feeding it, and taking its exports.
#pragma once

#include "run/code_object.h"

namespace lathe::run {

/// From the words of the section .AMDGPU.config.
llvm::Expected<LoadedShader> readShaderSettings(llvm::ArrayRef<uint32_t> words);

struct ShaderInputs {
  /// Four channels at each corner of the triangle.
  using Attribute = std::array<std::array<float, 4>, 3>;

  std::vector<Attribute> attributes;
  /// The addresses of the tables that 32-bit pointers reach.
  std::vector<uint64_t> tables;

  /// Returns the 32-bit pointer to it.
  uint32_t addTable(uint64_t address);
  /// The real address if `address` is in a table, with either of the upper halves that Mesa uses.
  uint64_t resolve(uint64_t address) const;
};

/// The resource of a buffer whose elements, if it has a `stride`, are that far apart.
std::array<uint32_t, 4> bufferResource(uint64_t address, uint32_t bytes, uint32_t stride);

struct Export {
  /// The pixel, or the vertex and 0.
  std::array<uint32_t, 2> place;
  unsigned target;
  std::array<std::optional<float>, 4> channels;

  /// Such as "mrt0".
  std::string targetName() const;
};

struct ShaderOutcome {
  Statistics statistics;
  /// By target, row and column.
  std::vector<Export> exports;
};

/// The launch's arguments are the scalar ones, word by word, and a compute shader's group ids
/// follow them. For a vertex or pixel shader, a group is one wave.
llvm::Expected<ShaderOutcome> emulateShader(const CodeObject &object, const Launch &launch,
                                            const ShaderInputs &inputs, Memory &memory);

} // namespace lathe::run
