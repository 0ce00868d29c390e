// Image instructions (RDNA3 ISA, chapter 10). An intrinsic's operands are, in order: the data of a
// store, the channel mask, the address, the resource, a sampler with its `unorm`, and two controls.
#include "codegen/gcn/opcode_facts.h"
#include "codegen/gcn/select/intrinsics.h"
#include "codegen/lower/lower.h"

namespace lathe::codegen::gcn {
namespace {

using ir::Op;
using ir::ValueId;

Opcode imageOpcode(Op op) {
  static constexpr Opcode InOrderOfOps[] = {
      Opcode::image_load,      Opcode::image_load_mip, Opcode::image_store,
      Opcode::image_store_mip, Opcode::image_sample,   Opcode::image_sample_lz,
      Opcode::image_sample_l,  Opcode::image_sample_d, Opcode::image_get_resinfo};
  return InOrderOfOps[static_cast<unsigned>(op) - static_cast<unsigned>(Op::ImageLoad)];
}

/// Operands `first` up to `end`, two to a register if they have 16 bits.
Operand imageAddress(Selector &selector, ValueId id, unsigned first, unsigned end, bool packs) {
  Emitter &emitter = selector.emitter;
  Words words;
  for (unsigned index = first; index < end; ++index) {
    const Operand coordinate = emitter.word(selector.operand(id, index), 0);
    if (packs && (index - first) % 2 == 1)
      words.back() = emitter.compute(Opcode::v_perm_b32,
                                     {coordinate, words.back(), Operand::constant(LowHalves)});
    else
      words.push_back(coordinate);
  }
  return emitter.gather(Bank::Vector, words);
}

} // namespace

llvm::Error selectImage(Selector &selector, ValueId id) {
  const ir::Function &function = selector.function;
  Emitter &emitter = selector.emitter;
  const Opcode opcode = imageOpcode(function.op(id));
  const bool stores = info(opcode).has(isa::gcn::flag::Store);
  const bool samples = info(opcode).sourceCount() == 4;
  const unsigned count = function.operandCount(id);
  const unsigned firstCoordinate = stores ? 2 : 1;
  const unsigned resource = count - (samples ? 5 : 3);
  const auto immediate = [&](unsigned index) { return selector.operand(id, index).value; };
  const auto isNarrow = [&](unsigned index) {
    return function.type(function.operand(id, index)).bits == 16;
  };

  if (!emitter.has(opcode))
    return llvm::createStringError(llvm::Twine(selector.target.name) + " has no instruction for '" +
                                   nameOf(function.op(id)) + "'");
  if (immediate(count - 2) != 0)
    return llvm::createStringError("reporting texture failures is not supported");
  if (opcode == Opcode::image_sample_d && (isNarrow(firstCoordinate) || isNarrow(resource - 1)))
    return llvm::createStringError("sampling with 16-bit derivatives is not supported");
  if (selector.isDivergent(function.operand(id, resource)) ||
      (samples && selector.isDivergent(function.operand(id, resource + 1))))
    return llvm::createStringError("an image or sampler that leaves a loop with different values "
                                   "for different work-items is not supported");

  const ir::Type dataType = function.type(stores ? function.operand(id, 0) : id);
  Modifiers modifiers = statedCachePolicy(immediate(count - 1), selector.target);
  modifiers.unorm = !samples || immediate(resource + 2) != 0;
  modifiers.d16 = (function[id].detail & HalfImageData) != 0 || dataType.bits == 16;
  modifiers.a16 = isNarrow(firstCoordinate);
  modifiers.dmask = immediate(firstCoordinate - 1) & 15;
  modifiers.dimension = static_cast<uint8_t>(function[id].detail);
  if ((modifiers.d16 || modifiers.a16) && selector.target.generation < isa::Generation::Gfx9)
    return llvm::createStringError("16-bit image data and coordinates need gfx9 or later");
  const unsigned channels = std::max(llvm::popcount(modifiers.dmask), 1);
  const unsigned dataWords = modifiers.d16 ? llvm::divideCeil(channels, 2) : channels;

  Words sources{imageAddress(selector, id, firstCoordinate, resource, modifiers.a16), Operand{}};
  for (unsigned index = resource; index <= resource + (samples ? 1 : 0); ++index)
    sources.push_back(emitter.inBank(Bank::Scalar, selector.operand(id, index)));
  if (stores) {
    Words data = emitter.words(selector.operand(id, 0));
    data.resize(dataWords, Operand::constant(0));
    sources[1] = emitter.gather(Bank::Vector, data);
    emitter.append(opcode, {}, sources, modifiers);
    return llvm::Error::success();
  }
  const Operand result = emitter.code.newTuple(Bank::Vector, dataWords);
  emitter.append(opcode, result, sources, modifiers);
  Words words = emitter.words(result);
  words.resize(wordsIn(dataType), Operand::constant(0));
  selector.define(id, {emitter.gather(words)});
  return llvm::Error::success();
}

} // namespace lathe::codegen::gcn
