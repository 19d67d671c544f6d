# The language level, warnings and sanitizers, and the tools that speed a build up where present.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Nothing here uses modules, and looking for them would take a pass over every file.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

  # A target's sources are compiled in batches, so that their headers are parsed, and their templates
  # instantiated, once for many. Two files of one target therefore cannot use the same private name.
  option(CMAKE_UNITY_BUILD "Compile each target's sources in batches" ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

  find_program(CCACHE ccache)
  if(CCACHE)
    # Without this sloppiness, ccache passes over every file that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
  endif()
  find_program(MOLD mold)
  if(MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -pthread)
# GCC 12 reports overlaps that cannot happen in std::string's operator+ (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
add_link_options(-pthread LINKER:--as-needed)
if(YEARWORM_WERROR)
  add_compile_options(-Werror)
endif()
if(YEARWORM_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${YEARWORM_SANITIZE} -fno-sanitize-recover=undefined
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${YEARWORM_SANITIZE})
endif()
