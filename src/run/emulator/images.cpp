// Image instructions: between a wave's registers and run/image.h.
#include "run/emulator/wave.h"
#include "run/image.h"

#include <llvm/ADT/STLExtras.h>

namespace lathe::run::emulator {
namespace {

using Action = ImageRequest::Action;

ImageRequest makeRequest(const Operation &operation, Registers &registers) {
  const auto &[address, data, resource, sampler] = operation.instruction.sources;
  const isa::gcn::Modifiers &modifiers = operation.instruction.modifiers;
  ImageRequest request{.channelMask = modifiers.dmask,
                       .isUnnormalized = modifiers.unorm,
                       .hasHalfCoordinates = modifiers.a16,
                       .hasHalfData = modifiers.d16};
  if (operation.row->has(flag::Store))
    request.action = Action::Store;
  else if (sampler.isRegister())
    request.action = Action::Sample;
  else if (operation.instruction.opcode == Opcode::image_get_resinfo)
    request.action = Action::GetSize;
  std::copy_n(&registers.scalar(resource.reg), resource.words, request.resource.begin());
  std::copy_n(&registers.scalar(sampler.reg), sampler.words, request.sampler.begin());
  return request;
}

/// Element `index` of a list of registers that hold one each, or two if `isHalf`.
struct Element {
  unsigned word;
  unsigned shift;
  uint32_t mask;

  Element(unsigned index, bool isHalf)
      : word(isHalf ? index / 2 : index), shift(isHalf ? index % 2 * 16 : 0),
        mask(isHalf ? 0xffff : UINT32_MAX) {}

  uint32_t in(uint32_t bits) const { return bits >> shift & mask; }
  void set(uint32_t &bits, uint32_t value) const {
    bits = (bits & ~(mask << shift)) | value << shift;
  }
};

void runLane(const Operation &operation, const ImageAccess &image, Registers &registers,
             unsigned lane) {
  const Instruction &instruction = operation.instruction;
  const llvm::SmallVector<uint16_t, 4> address = imageAddress(operation);
  ImageAccess::Coordinates coordinates{};
  for (unsigned index = 0; index < coordinateCount(instruction.opcode); ++index) {
    const Element element(index, instruction.modifiers.a16);
    coordinates[index] = element.in(registers.row(Operand::registers(address[element.word]))[lane]);
  }

  const bool isStore = operation.row->has(flag::Store);
  ImageAccess::Data data = isStore ? ImageAccess::Data{} : image.read(coordinates);
  for (int index = 0; index < llvm::popcount(instruction.modifiers.dmask); ++index) {
    const Element element(index, instruction.modifiers.d16);
    if (isStore)
      data[index] = element.in(registers.row(instruction.sources[1], element.word)[lane]);
    else
      element.set(registers.row(instruction.results[0], element.word)[lane], data[index]);
  }
  if (isStore)
    image.write(coordinates, data);
}

} // namespace

llvm::Error runImageAccess(const Operation &operation, Wave &wave, uint64_t finishTime) {
  constexpr unsigned TwoDimensions = 1;
  if (operation.instruction.modifiers.dimension != TwoDimensions ||
      operation.instruction.opcode == Opcode::image_sample_d)
    return llvm::createStringError("only 2D images are emulated, and no explicit derivatives");
  const bool stores = operation.row->has(flag::Store);
  const isa::Generation generation = wave.registers.generation;
  Queue queue = Queue::VectorLoads;
  if (stores && generation >= isa::Generation::Gfx10)
    queue = Queue::VectorStores;
  if (operation.instruction.sources[3].isRegister() && generation >= isa::Generation::Gfx12)
    queue = Queue::Samples;
  wave.waits.issue(queue, operation, finishTime);
  if (stores && generation == isa::Generation::Gfx6)
    wave.waits.issue(Queue::Exports, operation, 0, false);
  if (wave.registers.exec() == 0)
    return llvm::Error::success();
  llvm::Expected<ImageAccess> image =
      ImageAccess::open(makeRequest(operation, wave.registers), wave.group.memory);
  if (!image)
    return image.takeError();
  for (const unsigned lane : LanesOf{wave.registers.exec()})
    runLane(operation, *image, wave.registers, lane);
  return llvm::Error::success();
}

} // namespace lathe::run::emulator
