/* Fabula's compiler, for editors and mod tools: from sources in memory to diagnostics and a module. A game that only
 * plays modules doesn't need it. Any number of threads may compile at once. */
#ifndef FABULA_COMPILER_H
#define FABULA_COMPILER_H

#include <fabula/fabula.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN: this is C. */

/* A script, a `fabula.json` or a map. The path's extension says which, and names the language. */
typedef struct FabulaSource {
  const char* path;
  const void* bytes;
  size_t size;
} FabulaSource;

/* Lines and columns start at 1, and columns count code points. Without a place, they are 0 and the path is empty. */
typedef struct FabulaDiagnostic {
  bool is_error;
  const char* code; /* As `fabula explain` knows it. */
  const char* message;
  const char* suggestion; /* May be empty. */
  const char* path;
  uint32_t line, column, end_line, end_column;
} FabulaDiagnostic;

typedef struct FabulaBuild {
  const void* module; /* The bytes of a `.fbc`, or null if there are errors. */
  size_t module_size;
  const FabulaDiagnostic* diagnostics; /* Errors and warnings, in source order. */
  size_t diagnostic_count;
  const char* report; /* The same, as `fabula lint` prints them. */
} FabulaBuild;

/* Compiles the sources as one game's folder, with the scripts in the order given unless its `fabula.json` lists them.
 * Mistakes in the sources still give FABULA_OK and a build. `error` may be null. */
FABULA_API FabulaStatus fabula_compile(const FabulaSource* sources, size_t count, FabulaBuild** build,
                                       FabulaError* error);
/* The same, but the module keeps the sources' text, comments too, so that a runtime error quotes its line. */
FABULA_API FabulaStatus fabula_compile_with_source(const FabulaSource* sources, size_t count, FabulaBuild** build,
                                                   FabulaError* error);
FABULA_API void fabula_build_free(FabulaBuild* build);

/* NOLINTEND */
#ifdef __cplusplus
}
#endif
#endif
