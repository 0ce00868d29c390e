// lathe compile: one module in, one file out.
#include "cli/commands.h"
#include "cli/compiler.h"

namespace lathe::cli {
namespace {

using object::FileType;

llvm::Expected<FileType> chooseFileType(const llvm::opt::ArgList &flags, llvm::StringRef output) {
  if (const llvm::opt::Arg *type = flags.getLastArg(OPT_filetype)) {
    if (type->containsValue("asm"))
      return FileType::Assembly;
    if (type->containsValue("obj"))
      return FileType::Relocatable;
    if (type->containsValue("hsaco"))
      return FileType::CodeObject;
    return flagError(*type, "the file types are hsaco, obj and asm");
  }
  if (output == "-" || output.ends_with(".s"))
    return FileType::Assembly;
  return output.ends_with(".o") ? FileType::Relocatable : FileType::CodeObject;
}

} // namespace

llvm::Expected<int> compileCommand(const llvm::opt::ArgList &flags) {
  const llvm::StringRef outputPath = flags.getLastArgValue(OPT_output, "-");
  llvm::Expected<FileType> type = chooseFileType(flags, outputPath);
  if (!type)
    return type.takeError();
  llvm::Expected<Compiler> compiler = Compiler::create(flags);
  if (!compiler)
    return compiler.takeError();
  llvm::Expected<File> source = readInput(flags);
  if (!source)
    return source.takeError();
  llvm::Expected<std::string> output = compiler->compile(**source, *type);
  if (!output)
    return output.takeError();
  if (llvm::Error error = writeFile(outputPath, *output))
    return error;
  return 0;
}

} // namespace lathe::cli
