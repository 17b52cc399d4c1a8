# cmake -DOUTPUT=FILE.cpp -P Embed.cmake writes the definition of libraryFiles(), with every script under this folder.
file(GLOB scripts RELATIVE "${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_CURRENT_LIST_DIR}/*/*.scriptarin")
set(rows "")
foreach(script IN LISTS scripts)
  cmake_path(GET script PARENT_PATH library)
  cmake_path(GET script FILENAME name)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/${script}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(REPLACE "\\x0a" "\\n\"\n\"" bytes "${bytes}")
  string(APPEND rows "{\"${library}\", \"${name}\",\n\"${bytes}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"compiler/project/libraries.hpp\"
std::span<const fabula::LibraryFile> fabula::libraryFiles() {
static constexpr LibraryFile kFiles[] = {\n${rows}};
return kFiles;
}
")
