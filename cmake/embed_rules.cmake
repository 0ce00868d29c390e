# Writes to OUTPUT the function ownRuleFiles(), which gives the text of FILES, named from ROOT.
set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(APPEND entries "    {\"${name}\", R\"lathe-rules(${text})lathe-rules\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"proof/prover.h\"
namespace lathe::proof {
std::vector<SourceFile> ownRuleFiles() {
  return {
${entries}  };
}
} // namespace lathe::proof
")
