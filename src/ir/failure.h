// The kinds of failure that a host can tell apart. An llvm::Error carries one as its error code.
#pragma once

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Error.h>

namespace lathe::failure {

/// No compiler could take the input.
constexpr std::errc BadInput = std::errc::invalid_argument;
/// The input may be right, and another compiler may take it.
constexpr std::errc Unsupported = std::errc::not_supported;
/// lathe found a fault in its own work.
constexpr std::errc Internal = std::errc::state_not_recoverable;

struct Description {
  std::errc kind;
  std::string message;
};

/// An error that was made without a kind is of the kind `otherwise`.
inline Description describe(llvm::Error error, std::errc otherwise) {
  Description description{otherwise};
  llvm::handleAllErrors(std::move(error), [&](const llvm::ErrorInfoBase &info) {
    description.message += (description.message.empty() ? "" : "\n") + info.message();
    for (const std::errc kind : {BadInput, Unsupported, Internal})
      if (info.convertToErrorCode() == kind)
        description.kind = kind;
  });
  return description;
}

inline llvm::Error make(std::errc kind, const llvm::Twine &message) {
  return llvm::createStringError(std::make_error_code(kind), message);
}

/// Puts `prefix` before the message, and gives the error a kind if it has none.
inline llvm::Error classify(llvm::Error error, std::errc otherwise,
                            const llvm::Twine &prefix = "") {
  const Description description = describe(std::move(error), otherwise);
  return make(description.kind, prefix + description.message);
}

} // namespace lathe::failure
