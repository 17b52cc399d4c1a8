fabula_layer(compiler_api PRIVATE fabula_driver fabula_api)
target_include_directories(fabula_compiler_api PUBLIC "${Fabula_SOURCE_DIR}/compiler/include")

fabula_library(compiler SHARED fabula-compiler "${Fabula_SOURCE_DIR}/compiler/include"
               $<TARGET_OBJECTS:fabula_compiler_api>)
target_include_directories(fabula_compiler INTERFACE "$<BUILD_INTERFACE:${Fabula_SOURCE_DIR}/vm/include>")
target_link_libraries(fabula_compiler PRIVATE fabula_driver)
