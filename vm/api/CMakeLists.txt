add_library(fabula_headers INTERFACE)
target_include_directories(fabula_headers INTERFACE "${Fabula_SOURCE_DIR}/vm/include")

fabula_layer(api HOT EXCEPT catalogue crowds debugging description faults inputs languages saves settings values variables view vm
             USES fabula_headers fabula_machine PRIVATE fabula_internals fabula_profile fabula_record)
target_compile_definitions(fabula_api PRIVATE FABULA_VERSION="${Fabula_VERSION}" FABULA_DEBUGGING=$<BOOL:${FABULA_DEBUGGING}>)

include("${Fabula_SOURCE_DIR}/cmake/Libraries.cmake")
set(objects support text bytecode analysis heap stage world economy events interpreter tune machine save api)
if(FABULA_DEBUGGING)
  list(APPEND objects profile record)
endif()
list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:fabula_\\0>")

fabula_library(shared SHARED fabula "${Fabula_SOURCE_DIR}/vm/include" ${objects})
target_link_libraries(fabula_shared PRIVATE fmt::fmt Threads::Threads)

fabula_library(static STATIC fabula "${Fabula_SOURCE_DIR}/vm/include" ${objects})
target_link_libraries(fabula_static PRIVATE fmt::fmt Threads::Threads)
# A host in C is linked without C++'s own libraries.
set(libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM libraries ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
set(FABULA_CXX_LIBRARIES ${libraries} CACHE INTERNAL "")
list(TRANSFORM libraries REPLACE ".+" "$<$<LINK_LANGUAGE:C>:\\0>")
target_link_libraries(fabula_static INTERFACE ${libraries})
