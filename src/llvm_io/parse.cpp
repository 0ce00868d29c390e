// Calls LLVM's readers in the ways that cannot abort. Their usual entry points upgrade debug
// information, which ends the process if the IR is invalid.
#include "llvm_io/parse.h"

#include "ir/failure.h"
#include "llvm_io/old_text.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace lathe::llvm_io {
namespace {

constexpr size_t MaxDescriptionLength = 200;

/// LLVM's tools also give an AMDGPU module that names no layout that of its target.
llvm::DataLayoutCallbackFuncTy chooseLayout(Layout layout) {
  return [layout](llvm::StringRef triple, llvm::StringRef given) -> std::optional<std::string> {
    if (layout == Layout::R600 || (layout == Layout::AmdGpu && triple.starts_with("r600")))
      return llvm::Triple("r600--").computeDataLayout();
    if (layout != Layout::AsGiven || (given.empty() && llvm::Triple(triple).isAMDGCN()))
      return llvm::Triple("amdgcn-amd-amdhsa").computeDataLayout();
    return std::nullopt;
  };
}

/// Drops a byte-order mark and the CR of each CRLF.
std::string cleanText(llvm::StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  std::string clean;
  clean.reserve(text.size());
  for (size_t end = text.find("\r\n"); end != llvm::StringRef::npos; end = text.find("\r\n")) {
    clean += text.take_front(end);
    text = text.drop_front(end + 1);
  }
  clean += text;
  return clean;
}

/// The position of the first bracket that is nested too deeply, or npos.
size_t findDeepNesting(llvm::StringRef text, unsigned maxNesting) {
  unsigned depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
    case '(':
    case '[':
    case '{':
    case '<':
      if (++depth > maxNesting)
        return at;
      break;
    case ')':
    case ']':
    case '}':
    case '>':
      depth -= depth > 0 ? 1 : 0;
      break;
    case '"':
      at = std::min(text.find('"', at + 1), text.size());
      break;
    case ';':
      at = std::min(text.find_first_of("\r\n", at), text.size());
      break;
    case '/':
      if (text.substr(at).starts_with("/*"))
        at = std::min(text.find("*/", at + 2), text.size());
      break;
    default:
      break;
    }
  }
  return llvm::StringRef::npos;
}

/// The likely reason why the parser stopped, where its own complaint does not tell.
const char *explain(const llvm::SMDiagnostic &diagnostic, llvm::StringRef text,
                    const llvm::Module &read) {
  if (diagnostic.getMessage() == "expected top-level entity" && read.empty() &&
      read.global_empty() && read.getTargetTriple().empty())
    return "; this is not LLVM IR (C, OpenCL or HIP source must go through clang -emit-llvm)";
  const llvm::StringRef rest = text.drop_front(diagnostic.getLoc().getPointer() - text.data());
  return rest.find_first_of(" \n") == llvm::StringRef::npos
             ? "; the file ends here, so it may be truncated"
             : "";
}

llvm::Error toError(const llvm::SMDiagnostic &diagnostic, const char *reason = "") {
  return llvm::createStringError(
      diagnostic.getFilename() + ":" + llvm::Twine(diagnostic.getLineNo()) + ":" +
      llvm::Twine(diagnostic.getColumnNo() + 1) + ": " + diagnostic.getMessage() + reason);
}

bool isAboutOldSyntax(const llvm::SMDiagnostic &diagnostic) {
  return diagnostic.getMessage().ends_with("constexprs are no longer supported") ||
         diagnostic.getMessage().contains("DW_CC_LLVM_OpenCLKernel");
}

llvm::Expected<std::unique_ptr<llvm::Module>>
parseText(const std::string &text, llvm::StringRef name, llvm::LLVMContext &context, Layout layout,
          unsigned maxNesting, bool isUpgraded = false) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name), {});
  // Without a handler, warnings go to stderr.
  sources.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
  if (const size_t at = findDeepNesting(text, maxNesting); at != llvm::StringRef::npos)
    return toError(sources.GetMessage(llvm::SMLoc::getFromPointer(&text[at]),
                                      llvm::SourceMgr::DK_Error,
                                      "brackets are nested more than " + llvm::Twine(maxNesting) +
                                          " deep; --max-nesting raises the limit"));

  auto module = std::make_unique<llvm::Module>(name, context);
  llvm::SMDiagnostic diagnostic;
  if (!llvm::LLParser(text, sources, diagnostic, module.get(), nullptr, context)
           .Run(/*UpgradeDebugInfo=*/false, chooseLayout(layout)))
    return module;
  if (isUpgraded || !isAboutOldSyntax(diagnostic))
    return toError(diagnostic,
                   diagnostic.getLoc().isValid() ? explain(diagnostic, text, *module) : "");

  return parseText(upgradeOldText(text), name, context, layout, maxNesting, /*isUpgraded=*/true);
}

/// For the likely mistakes, where the parser's complaint would not help. Otherwise null.
const char *describeOtherFile(llvm::StringRef contents) {
  if (contents.starts_with("\177ELF"))
    return "it is an ELF file, not LLVM IR";
  if (contents.starts_with("\xFF\xFE") || contents.starts_with("\xFE\xFF"))
    return "it is UTF-16; save it as UTF-8";
  return nullptr;
}

llvm::Error describeDamage(llvm::Error error) {
  return failure::classify(std::move(error), failure::BadInput, "unreadable bitcode: ");
}

/// The verifier's first complaint, on one line, with the function that it is about.
llvm::Error describeInvalid(const llvm::Module &module, std::string report) {
  std::string place;
  for (const llvm::Function &function : module) {
    std::string own;
    llvm::raw_string_ostream out(own);
    if (!function.isDeclaration() && llvm::verifyFunction(function, &out)) {
      place = ("in function '" + function.getName() + "': ").str();
      report = std::move(own);
      break;
    }
  }
  const auto [cause, rest] = llvm::StringRef(report).split('\n');
  const llvm::StringRef subject = rest.split('\n').first.trim().take_front(200);
  return llvm::createStringError(place + "invalid IR: " + cause +
                                 (subject.empty() ? "" : " (" + subject.str() + ")"));
}

} // namespace

std::string describe(const llvm::Instruction &instruction) {
  std::string text;
  llvm::raw_string_ostream(text) << instruction;
  const llvm::StringRef line = llvm::StringRef(text).split('\n').first.split(", !").first.trim();
  return line.size() > MaxDescriptionLength ? line.take_front(MaxDescriptionLength).str() + "..."
                                            : line.str();
}

llvm::Error inFile(llvm::StringRef name, llvm::Error error) {
  return failure::classify(std::move(error), failure::BadInput, name + ": ");
}

llvm::Expected<std::unique_ptr<llvm::Module>> parseLazily(llvm::MemoryBufferRef buffer,
                                                          llvm::LLVMContext &context, Layout layout,
                                                          const InputLimits &limits) {
  const llvm::ArrayRef<uint8_t> bytes = llvm::arrayRefFromStringRef(buffer.getBuffer());
  if (bytes.size() > limits.bytes)
    return inFile(buffer.getBufferIdentifier(),
                  llvm::createStringError("it has more than " + llvm::Twine(limits.bytes) +
                                          " bytes; --max-input raises the limit"));
  if (const char *kind = describeOtherFile(buffer.getBuffer()))
    return inFile(buffer.getBufferIdentifier(), llvm::createStringError(kind));
  if (bytes.size() < 4 || !llvm::isBitcode(bytes.begin(), bytes.end()))
    return parseText(cleanText(buffer.getBuffer()), buffer.getBufferIdentifier(), context, layout,
                     limits.nesting);
  auto module = llvm::getLazyBitcodeModule(buffer, context, /*ShouldLazyLoadMetadata=*/false,
                                           /*IsImporting=*/false,
                                           llvm::ParserCallbacks(chooseLayout(layout)));
  if (!module)
    return inFile(buffer.getBufferIdentifier(), describeDamage(module.takeError()));
  return module;
}

llvm::Error materializeAndVerify(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (llvm::Error error = function.materialize())
      return describeDamage(std::move(error));
  std::string report;
  llvm::raw_string_ostream out(report);
  bool hasBrokenDebugInfo = false;
  if (llvm::verifyModule(module, &out, &hasBrokenDebugInfo))
    return describeInvalid(module, std::move(report));
  return llvm::Error::success();
}

llvm::Error checkTriple(const llvm::Triple &triple) {
  const llvm::StringRef system = triple.getOSName();
  if (triple.empty() || triple.getArch() == llvm::Triple::r600 ||
      (triple.isAMDGCN() &&
       (system.empty() || system == "unknown" || system == "amdhsa" || system == "mesa3d")))
    return llvm::Error::success();
  return failure::make(
      triple.isAMDGPU() ? failure::Unsupported : failure::BadInput,
      "the target triple is '" + triple.str() +
          "', but only amdgcn-amd-amdhsa, amdgcn-mesa-mesa3d, amdgcn and r600 are supported");
}

} // namespace lathe::llvm_io
