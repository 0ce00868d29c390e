// Writes an image as a relocatable object, for a linker to finish.
#include "object/elf.h"
#include "object/elf_builder.h"

namespace lathe::object {

using namespace llvm::ELF;

std::string writeRelocatable(const Program &program, const Image &image) {
  ElfBuilder elf(program, image, 0);
  for (const SectionId id : {Text, ReadOnly, Data, Zero})
    if (id == Text || image.uses(id))
      elf.add(id);
  elf.addNote();
  SymbolTable table(image, SymbolTable::Kind::ForLinker);
  const uint16_t symbols = elf.addSymbols(table, false);
  elf.placeSymbols(symbols, table);

  for (const SectionId id : {Text, ReadOnly, Data}) {
    std::vector<Elf64_Rela> records;
    for (const Relocation &relocation : image.sections[id].relocations) {
      records.push_back({.r_offset = relocation.offset, .r_addend = relocation.addend});
      records.back().setSymbolAndType(table.entryOf[relocation.symbol], relocation.type);
    }
    if (!records.empty())
      elf.add((".rela" + sectionName(id)).str(),
              {.sh_type = SHT_RELA,
               .sh_flags = SHF_INFO_LINK,
               .sh_link = symbols,
               .sh_info = elf.indexOf(id),
               .sh_addralign = 8,
               .sh_entsize = sizeof(Elf64_Rela)},
              bytesOf(records));
  }
  return elf.finish(ET_REL);
}

} // namespace lathe::object
