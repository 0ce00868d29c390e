// Links device libraries. Only the bodies that the input needs are ever read.
#include "llvm_io/parse.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>

namespace lathe::llvm_io {
namespace {

class Library {
public:
  explicit Library(llvm::MemoryBufferRef buffer) : buffer(buffer) {}

  llvm::Error open(llvm::LLVMContext &context) {
    if (llvm::Error error = parseLazily(buffer, context).moveInto(contents))
      return error;
    if (llvm::Error error = checkTriple(contents->getTargetTriple()))
      return inFile(buffer.getBufferIdentifier(), std::move(error));
    // The input's flags, such as the code-object version, are the ones that count.
    if (llvm::NamedMDNode *flags = contents->getModuleFlagsMetadata())
      contents->eraseNamedMetadata(flags);
    return llvm::Error::success();
  }

  void listDefinitions() {
    for (const llvm::GlobalValue &value : contents->global_values())
      if (!value.isDeclaration() && !value.hasLocalLinkage())
        unclaimed.insert(value.getName());
  }

  /// Whether the library defines a name that `module` lacks. Each name counts only once.
  bool claimNeededNames(const llvm::Module &module) {
    bool isNeeded = false;
    for (const llvm::GlobalValue &value : module.global_values())
      if (value.isDeclaration() && unclaimed.erase(value.getName()))
        isNeeded = true;
    return isNeeded;
  }

  /// The linker consumes a module, so a library that is needed again is opened again.
  llvm::Error linkInto(llvm::Module &module, const std::string &linkerMessage) {
    if (contents == nullptr)
      if (llvm::Error error = open(module.getContext()))
        return error;
    if (llvm::Linker::linkModules(module, std::move(contents), llvm::Linker::LinkOnlyNeeded))
      return inFile(buffer.getBufferIdentifier(),
                    llvm::createStringError("cannot link: " + linkerMessage));
    return llvm::Error::success();
  }

private:
  llvm::MemoryBufferRef buffer;
  std::unique_ptr<llvm::Module> contents;
  llvm::StringSet<> unclaimed;
};

void keepError(const llvm::DiagnosticInfo *diagnostic, void *message) {
  if (message == nullptr || diagnostic->getSeverity() != llvm::DS_Error)
    return;
  llvm::raw_string_ostream out(*static_cast<std::string *>(message));
  llvm::DiagnosticPrinterRawOStream printer(out);
  diagnostic->print(printer);
}

} // namespace

llvm::Error linkLibraries(llvm::Module &module, llvm::ArrayRef<llvm::MemoryBufferRef> buffers) {
  llvm::LLVMContext &context = module.getContext();
  std::string linkerMessage;
  context.setDiagnosticHandlerCallBack(keepError, &linkerMessage);
  const llvm::scope_exit forgetMessage(
      [&] { context.setDiagnosticHandlerCallBack(keepError, nullptr); });

  std::vector<Library> libraries(buffers.begin(), buffers.end());
  for (Library &library : libraries) {
    if (llvm::Error error = library.open(context))
      return error;
    library.listDefinitions();
  }
  // After each link the search starts over, so that the first library with a name provides it.
  for (;;) {
    const auto needed = llvm::find_if(
        libraries, [&](Library &library) { return library.claimNeededNames(module); });
    if (needed == libraries.end())
      return llvm::Error::success();
    if (llvm::Error error = needed->linkInto(module, linkerMessage))
      return error;
  }
}

} // namespace lathe::llvm_io
