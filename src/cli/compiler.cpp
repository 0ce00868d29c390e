// Turns llc's flags into the driver's options, and runs the driver under a guard.
#include "cli/compiler.h"

#include "cli/pass_reports.h"
#include "cli/reader_guard.h"

#include <llvm/ADT/StringExtras.h>

namespace lathe::cli {

llvm::Expected<Compiler> Compiler::create(const llvm::opt::ArgList &flags) {
  Compiler compiler(flags);
  for (const auto step :
       {&Compiler::readTargetFlags, &Compiler::readLevel, &Compiler::readLibraries})
    if (llvm::Error error = (compiler.*step)())
      return error;
  compiler.options.passes.verify = flags.hasArg(OPT_verify);
  return compiler;
}

llvm::Error Compiler::readTargetFlags() {
  options.cpu = flags.getLastArgValue(OPT_mcpu);
  options.features = llvm::join(flags.getAllArgValues(OPT_mattr), ",");
  options.read.triple = flags.getLastArgValue(OPT_mtriple);
  if (const llvm::opt::Arg *architecture = flags.getLastArg(OPT_march)) {
    if (!architecture->containsValue("amdgcn"))
      return flagError(*architecture, "the only architecture is amdgcn");
    options.defaultCpu = "tahiti";
  }
  if (const llvm::opt::Arg *version = flags.getLastArg(OPT_code_object_version))
    if (!version->containsValue("5") && !version->containsValue("6"))
      return flagError(*version, "the code object versions are 5 and 6");
  // A wrong GPU is reported before the input is read, and is not blamed on it.
  if (!options.cpu.empty())
    if (llvm::Error error = isa::findTarget(options.cpu, options.features).takeError())
      return error;
  return readCount(flags, OPT_code_object_version, options.codeObjectVersion);
}

llvm::Error Compiler::readLevel() {
  for (const llvm::opt::Arg *flag : flags.filtered(OPT_level)) {
    llvm::StringRef level = flag->getValue();
    level.consume_front("=");
    if (llvm::Error error = parseCount(*flag, level, 3).moveInto(options.passes.level))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error Compiler::readLibraries() {
  for (const llvm::opt::Arg *flag : flags.filtered(OPT_link)) {
    if (llvm::Error error = readFile(flag->getValue()).moveInto(libraryFiles.emplace_back()))
      return error;
    libraries.push_back(*libraryFiles.back());
  }
  options.read.libraries = libraries;
  return llvm::Error::success();
}

std::string Compiler::describeFiles(llvm::MemoryBufferRef source) const {
  std::string names = source.getBufferIdentifier().str();
  for (const llvm::MemoryBufferRef library : libraries)
    names += (" or " + library.getBufferIdentifier()).str();
  return names;
}

llvm::Expected<std::string> Compiler::compile(llvm::MemoryBufferRef source,
                                              object::FileType type) const {
  driver::Options watched = options;
  watched.fileType = type;
  PassReports reports(flags, watched.passes);
  std::optional<ReaderGuard> guard(describeFiles(source));
  watched.afterReading = [&] { guard.reset(); };
  llvm::Expected<std::string> output = driver::compile(source, watched);
  if (output)
    reports.finish();
  return output;
}

llvm::Expected<llvm_io::Input> Compiler::read(llvm::MemoryBufferRef source) const {
  const ReaderGuard guard(describeFiles(source));
  return llvm_io::readModule(source, options.read);
}

} // namespace lathe::cli
