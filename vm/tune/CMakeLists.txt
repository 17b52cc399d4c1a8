fabula_layer(tune HOT EXCEPT tuned_program translate/arithmetic translate/builder translate/calls
                             translate/collections translate/entities translate/layout
                             translate/link translate/loops translate/places translate/translator
             USES fabula_events PRIVATE fabula_analysis fabula_interpreter)

# The handlers for runs of operations are a fifth of the runtime.
set_property(SOURCE run/handlers.cpp PROPERTY COMPILE_DEFINITIONS $<$<CONFIG:MinSizeRel>:FABULA_NO_SEQUENCES>)

# Each handler ends by jumping to the next, which needs a compiler that turns a last call into a jump. Elsewhere, and
# under the sanitizers, handlers return to a loop.
option(FABULA_THREADED "Let the tuned engine's handlers jump straight to each other" ON)
if(FABULA_THREADED AND NOT FABULA_SANITIZE AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang"
   AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64" AND NOT WIN32)
  target_compile_definitions(fabula_tune PRIVATE FABULA_THREADED)
  target_compile_options(fabula_tune PRIVATE -foptimize-sibling-calls -fno-math-errno)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # One jump for each way out of a handler is easier to predict than one for all.
    set(options -g0 -fno-crossjumping -fno-tree-tail-merge -fno-tree-vectorize)
    # No exception passes through most handlers, and tables for unwinding them would take 55 KiB.
    list(APPEND options -fno-asynchronous-unwind-tables -fno-dwarf2-cfi-asm)
    set_source_files_properties(run/handlers.cpp PROPERTIES COMPILE_OPTIONS "${options}")
  endif()
endif()
