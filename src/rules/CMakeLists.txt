file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lathe_rules STATIC ${sources})
target_link_libraries(lathe_rules PUBLIC lathe_ir lathe_isa)
lathe_precompile(lathe_rules)

file(GLOB sources CONFIGURE_DEPENDS generator/*.cpp)
add_executable(lathe-generate-matcher ${sources})
target_link_libraries(lathe-generate-matcher PRIVATE lathe_rules)

# lathe_matcher(TARGET MATCHER FOLDER) compiles rules/FOLDER into TARGET, as MATCHERByRule().
function(lathe_matcher target matcher folder)
  file(GLOB rules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/${folder}/*.rules)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${matcher}_by_rule.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND lathe-generate-matcher ${matcher} ${output} ${rules}
    DEPENDS lathe-generate-matcher ${rules}
    COMMENT "Generating the ${matcher} matcher" VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
