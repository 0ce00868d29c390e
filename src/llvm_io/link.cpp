// Links device libraries. Only the bodies that the input needs are ever read.
#include "llvm_io/loaded_library.h"
#include "llvm_io/module_importer.h"
#include "llvm_io/parse.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>

namespace lathe::llvm_io {
namespace {

/// Reads a library without its module flags: the input's, such as the code-object version, count.
llvm::Expected<std::unique_ptr<llvm::Module>>
open(llvm::MemoryBufferRef buffer, llvm::LLVMContext &context, const InputLimits &limits) {
  auto library = parseLazily(buffer, context, Layout::AmdGpu, limits);
  if (!library)
    return library;
  if (llvm::Error error = checkTriple((*library)->getTargetTriple()))
    return inFile(buffer.getBufferIdentifier(), std::move(error));
  if (llvm::NamedMDNode *flags = (*library)->getModuleFlagsMetadata())
    (*library)->eraseNamedMetadata(flags);
  return library;
}

/// A file, or a library that is loaded already.
class Library {
public:
  explicit Library(const LoadedLibrary &loaded) : loaded(&loaded) {}

  Library(llvm::MemoryBufferRef buffer, std::unique_ptr<llvm::Module> opened)
      : buffer(buffer), contents(std::move(opened)) {
    for (const llvm::GlobalValue &value : contents->global_values())
      if (!value.isDeclaration() && !value.hasLocalLinkage())
        definitions.insert(value.getName());
  }

  /// Whether the library defines a name that `module` lacks. Each name counts only once.
  bool claimNeededNames(const llvm::Module &module) {
    needed.clear();
    for (const llvm::GlobalValue &value : module.global_values())
      if (value.isDeclaration() && defines(value.getName()))
        if (const auto [entry, isNew] = claimed.insert(value.getName()); isNew)
          needed.push_back(entry->getKey());
    return !needed.empty();
  }

  /// The linker consumes a module, so a library that is needed again is opened again.
  llvm::Error linkInto(llvm::Module &module, const InputLimits &limits,
                       const std::string &linkerMessage) {
    std::string part;
    if (loaded != nullptr)
      if (llvm::Error error = loaded->extract(needed).moveInto(part))
        return error;
    const auto source = loaded != nullptr ? llvm::MemoryBufferRef(part, loaded->name()) : buffer;
    if (contents == nullptr)
      if (llvm::Error error = open(source, module.getContext(), limits).moveInto(contents))
        return error;
    if (llvm::Linker::linkModules(module, std::move(contents), llvm::Linker::LinkOnlyNeeded))
      return inFile(source.getBufferIdentifier(),
                    llvm::createStringError("cannot link: " + linkerMessage));
    return llvm::Error::success();
  }

private:
  bool defines(llvm::StringRef name) const {
    return loaded != nullptr ? loaded->defines(name) : definitions.contains(name);
  }

  const LoadedLibrary *loaded = nullptr;
  llvm::MemoryBufferRef buffer;
  std::unique_ptr<llvm::Module> contents;
  llvm::StringSet<> definitions;
  llvm::StringSet<> claimed;
  /// The names that were claimed last.
  llvm::SmallVector<llvm::StringRef> needed;
};

void keepError(const llvm::DiagnosticInfo *diagnostic, void *message) {
  if (message == nullptr || diagnostic->getSeverity() != llvm::DS_Error)
    return;
  llvm::raw_string_ostream out(*static_cast<std::string *>(message));
  llvm::DiagnosticPrinterRawOStream printer(out);
  diagnostic->print(printer);
}

} // namespace

llvm::Error linkLibraries(llvm::Module &module, const ReadOptions &options) {
  llvm::LLVMContext &context = module.getContext();
  std::string linkerMessage;
  context.setDiagnosticHandlerCallBack(keepError, &linkerMessage);
  const llvm::scope_exit forgetMessage(
      [&] { context.setDiagnosticHandlerCallBack(keepError, nullptr); });

  std::vector<Library> libraries;
  for (const llvm::MemoryBufferRef buffer : options.libraries) {
    auto opened = open(buffer, context, options.limits);
    if (!opened)
      return opened.takeError();
    libraries.emplace_back(buffer, std::move(*opened));
  }
  for (const LoadedLibrary *loaded : options.loadedLibraries)
    libraries.emplace_back(*loaded);
  llvm::DenseSet<const llvm::Function *> own;
  for (const llvm::Function &function : module)
    if (!function.isDeclaration())
      own.insert(&function);
  // After each link the search starts over, so that the first library with a name provides it.
  for (;;) {
    const auto needed = llvm::find_if(
        libraries, [&](Library &library) { return library.claimNeededNames(module); });
    if (needed == libraries.end())
      break;
    if (llvm::Error error = needed->linkInto(module, options.limits, linkerMessage))
      return error;
  }
  // Another object may have its own copies of the same functions.
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !own.contains(&function) && !isKernel(function))
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  return llvm::Error::success();
}

} // namespace lathe::llvm_io
