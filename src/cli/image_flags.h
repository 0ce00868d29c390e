// The values of --image and --sampler.
#pragma once

#include "cli/workload.h"
#include "run/image.h"

namespace lathe::cli {

struct ImageFlag {
  run::ImageFormat format;
  const ElementType *type;
  /// The pixels, as --buffer would spell them.
  std::string buffer;
  /// 0 where a file gives the size.
  uint64_t width = 0;
  uint64_t height = 0;

  /// Checks the buffer against the image, and gives it the shape (height, width, channels).
  llvm::Error fit(Buffer &pixels) const;
};

llvm::Expected<ImageFlag> parseImageFlag(llvm::StringRef text);
llvm::Expected<run::SamplerSettings> parseSamplerFlag(llvm::StringRef text);

} // namespace lathe::cli
