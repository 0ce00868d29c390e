set(options_table ${CMAKE_CURRENT_BINARY_DIR}/options.inc)
add_custom_command(
  OUTPUT ${options_table}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs -I ${LLVM_INCLUDE_DIRS}
          ${CMAKE_CURRENT_SOURCE_DIR}/options.td -o ${options_table}
  DEPENDS options.td
  VERBATIM)

# The C interface takes the same flags as the program.
set(shared_sources compile_flags.cpp files.cpp limit_flags.cpp options.cpp)
add_library(lathe_command_line STATIC ${shared_sources} ${options_table})
target_link_libraries(lathe_command_line PUBLIC lathe_driver LLVMOption)

# The launcher for real GPUs takes the same arguments as `lathe run`.
set(workload_sources element_type.cpp image_flags.cpp npy.cpp workload.cpp)
add_library(lathe_workload STATIC ${workload_sources} ${options_table})
target_link_libraries(lathe_workload PUBLIC lathe_command_line lathe_run)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${shared_sources} ${workload_sources})
add_executable(lathe ${sources} ${options_table})
target_link_libraries(lathe PRIVATE lathe_workload ${CMAKE_DL_LIBS})
lathe_precompile(lathe)
# Where the prover's module is.
set_target_properties(lathe PROPERTIES BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN/../lib)
# Under these names the program stands in for llc and opt.
foreach(tool llc opt)
  add_custom_command(TARGET lathe POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink lathe $<TARGET_FILE_DIR:lathe>/lathe-${tool})
endforeach()
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS LATHE_VERSION="${PROJECT_VERSION}")
add_executable(lathe::lathe ALIAS lathe)
