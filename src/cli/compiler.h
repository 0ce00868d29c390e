// The compiler as the flags set it up, for the commands that take IR.
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "driver/compile.h"

namespace lathe::cli {

class Compiler {
public:
  /// Checks the flags and reads the libraries.
  static llvm::Expected<Compiler> create(const llvm::opt::ArgList &flags);

  /// Prints to standard error what --print-after, --trace-rules and --time-passes ask for.
  llvm::Expected<std::string> compile(llvm::MemoryBufferRef source, object::FileType type) const;

  /// Reads and links, but does not optimize.
  llvm::Expected<llvm_io::Input> read(llvm::MemoryBufferRef source) const;

private:
  explicit Compiler(const llvm::opt::ArgList &flags) : flags(flags) {}
  llvm::Error readTargetFlags();
  llvm::Error readLevel();
  llvm::Error readLibraries();
  /// The source's name and the libraries'.
  std::string describeFiles(llvm::MemoryBufferRef source) const;

  const llvm::opt::ArgList &flags;
  driver::Options options;
  std::vector<File> libraryFiles;
  std::vector<llvm::MemoryBufferRef> libraries;
};

} // namespace lathe::cli
