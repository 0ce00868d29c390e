set(options_table ${CMAKE_CURRENT_BINARY_DIR}/options.inc)
add_custom_command(
  OUTPUT ${options_table}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs -I ${LLVM_INCLUDE_DIRS}
          ${CMAKE_CURRENT_SOURCE_DIR}/options.td -o ${options_table}
  DEPENDS options.td
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lathe ${sources} ${options_table})
target_link_libraries(lathe PRIVATE lathe_driver lathe_run LLVMOption)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS LATHE_VERSION="${PROJECT_VERSION}")
install(TARGETS lathe)
# Until every stage has landed.
target_link_options(lathe PRIVATE LINKER:--warn-unresolved-symbols -no-pie)
