// The image intrinsics: between a wave's cells and run/image.h. Their operands are the data of a
// store, the channel mask, the coordinates, the image, and for sampling the sampler and `unorm`.
#include "run/image.h"
#include "run/interpreter/wave.h"

namespace lathe::run::interpreter {
namespace {

using ir::Op;
using Action = ImageRequest::Action;

Action actionOf(Op op) {
  if (op == Op::ImageLoad || op == Op::ImageLoadMip)
    return Action::Load;
  if (op == Op::ImageStore || op == Op::ImageStoreMip)
    return Action::Store;
  return op == Op::ImageResInfo ? Action::GetSize : Action::Sample;
}

unsigned coordinateCount(Op op) {
  if (op == Op::ImageLoadMip || op == Op::ImageStoreMip || op == Op::ImageSampleL)
    return 3;
  return op == Op::ImageResInfo ? 1 : 2;
}

/// Notes which channels of a stored pixel came from undefined data.
void recordUndefined(Interpretation &outcome, uint64_t address, const ImageFormat &format,
                     unsigned channelMask, unsigned undefinedData) {
  for (unsigned channel = 0, next = 0; channel < format.channels; ++channel) {
    const bool isUndefined =
        (channelMask >> channel & 1) != 0 && (undefinedData >> next++ & 1) != 0;
    for (unsigned byte = 0; byte < format.channelBytes; ++byte, ++address) {
      if (isUndefined)
        outcome.undefinedBits[address] = 0xff;
      else
        outcome.undefinedBits.erase(address);
    }
  }
}

} // namespace

llvm::Error Wave::accessImage(unsigned item) {
  const Op op = instruction().op;
  const bool isStore = actionOf(op) == Action::Store;
  const ValueId dataId = isStore ? operandId(0) : frame().current;
  const unsigned firstCoordinate = isStore ? 2 : 1;
  const unsigned resource = firstCoordinate + coordinateCount(op);
  ImageRequest request{.action = actionOf(op),
                       .channelMask =
                           static_cast<unsigned>(operand(firstCoordinate - 1)->bits[item]),
                       .hasHalfCoordinates = operandType(firstCoordinate).bits == 16,
                       .hasHalfData = layoutOf(dataId).pieces.front().bits == 16};
  for (unsigned word = 0; word < std::min(cellCount(operandId(resource)), 8U); ++word)
    request.resource[word] = operand(resource)[word].bits[item];
  for (unsigned word = 0; word < 4 && request.action == Action::Sample; ++word)
    request.sampler[word] = operand(resource + 1)[word].bits[item];
  request.isUnnormalized =
      request.action == Action::Sample && operand(resource + 2)->bits[item] != 0;
  llvm::Expected<ImageAccess> image = ImageAccess::open(request, device.memory);
  if (!image)
    return fault(item, toString(image.takeError()));

  ImageAccess::Coordinates coordinates{};
  bool isDefined = true;
  for (unsigned index = 0; index < coordinateCount(op); ++index) {
    coordinates[index] = operand(firstCoordinate + index)->bits[item];
    isDefined &= operand(firstCoordinate + index)->get(item).isDefined();
  }
  const unsigned count = std::min(cellCount(dataId), 4U);
  if (!isStore) {
    const ImageAccess::Data data = image->read(coordinates);
    const unsigned given = std::popcount(request.channelMask);
    for (unsigned index = 0; index < count; ++index)
      result()[index].set(item, {.bits = data[index], .poison = !isDefined || index >= given});
    return llvm::Error::success();
  }

  if (!isDefined)
    return fault(item, "the coordinates of an image store are undefined");
  ImageAccess::Data data{};
  unsigned undefinedData = 0;
  for (unsigned index = 0; index < count; ++index) {
    data[index] = operand(0)[index].bits[item];
    undefinedData |= unsigned{!operand(0)[index].get(item).isDefined()} << index;
  }
  image->write(coordinates, data);
  if (const std::optional<uint64_t> address = image->addressOf(coordinates))
    recordUndefined(device.outcome, *address, image->pixelFormat(), request.channelMask,
                    undefinedData);
  return llvm::Error::success();
}

llvm::Error Wave::accessImage() {
  if (instruction().detail != static_cast<uint64_t>(ir::ImageDimension::D2))
    return fault("the interpreter runs only 2D images");
  for (const unsigned item : active())
    if (llvm::Error error = accessImage(item))
      return error;
  return llvm::Error::success();
}

} // namespace lathe::run::interpreter
