# `check` builds this program against the runtime under ThreadSanitizer. Here it is only held to the usual warnings.
add_library(fabula_threads_check OBJECT threads.cpp)
target_link_libraries(fabula_threads_check PRIVATE fabula_headers)
fabula_warnings(fabula_threads_check)
