// Hands a program to the writer of the file type.
#include "object/object.h"

#include "object/assembly.h"
#include "object/elf.h"
#include "object/image.h"

namespace lathe::object {

llvm::Expected<std::string> write(const Program &program, const Image &image, FileType type) {
  if (type == FileType::Assembly)
    return writeAssembly(program, image);
  if (type == FileType::Relocatable)
    return writeRelocatable(program, image);
  return writeCodeObject(program, image);
}

} // namespace lathe::object
