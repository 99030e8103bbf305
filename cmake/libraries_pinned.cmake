# Builds the pinned libraries statically, with only the parts that irscope uses. Their own build systems would
# probe the platform some 600 times, which takes minutes under Emscripten; all of our targets are POSIX.
include(cmake/pins.cmake)
enable_language(C)
set(generated ${PROJECT_BINARY_DIR}/libraries)

function(irscope_headers name)
  add_library(lib_${name} INTERFACE)
  target_include_directories(lib_${name} SYSTEM INTERFACE ${ARGN})
endfunction()

# irscope_library(NAME FROM folder SOURCES glob... [WITHOUT regex] HEADERS folder... [INCLUDE folder...]
#                 [DEFINE macro...] [HAVE feature...] [USES name...])
function(irscope_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FROM;WITHOUT" "SOURCES;HEADERS;INCLUDE;DEFINE;HAVE;USES")
  list(TRANSFORM arg_SOURCES PREPEND ${arg_FROM}/)
  file(GLOB sources RELATIVE ${arg_FROM} ${arg_SOURCES})
  if(arg_WITHOUT)
    list(FILTER sources EXCLUDE REGEX ${arg_WITHOUT})
  endif()
  list(TRANSFORM sources PREPEND ${arg_FROM}/)
  list(TRANSFORM arg_HAVE PREPEND HAVE_)
  list(TRANSFORM arg_USES PREPEND lib_)
  add_library(lib_${name} STATIC EXCLUDE_FROM_ALL ${sources})
  set_target_properties(lib_${name} PROPERTIES UNITY_BUILD OFF C_VISIBILITY_PRESET hidden)
  target_include_directories(lib_${name} SYSTEM PUBLIC ${arg_HEADERS} PRIVATE ${arg_INCLUDE})
  target_compile_definitions(lib_${name} PRIVATE ${arg_DEFINE} ${arg_HAVE})
  target_compile_options(lib_${name} PRIVATE -w)
  target_link_libraries(lib_${name} PUBLIC ${arg_USES})
endfunction()

irscope_headers(fast_float ${fast_float_root}/include)
irscope_headers(protozero ${protozero_root}/include)
irscope_headers(robin_map ${robin_map_root}/include)
irscope_library(xxhash FROM ${xxhash_root} SOURCES xxhash.c HEADERS ${xxhash_root})
irscope_library(fmt FROM ${fmt_root} SOURCES src/format.cc HEADERS ${fmt_root}/include)
irscope_library(simdjson FROM ${simdjson_root} SOURCES src/simdjson.cpp
  HEADERS ${simdjson_root}/include INCLUDE ${simdjson_root}/src)
irscope_library(re2 FROM ${re2_root} SOURCES re2/*.cc util/rune.cc util/strutil.cc
  WITHOUT "filtered_re2|prefilter|set.cc|mimics_pcre" HEADERS ${re2_root})
foreach(table perl_groups unicode_casefold unicode_groups)
  target_sources(lib_re2 PRIVATE ${re2_tables_root}/re2/${table}.cc)
endforeach()

irscope_library(zlib FROM ${zlib_root} SOURCES *.c WITHOUT "^gz|infback" HEADERS ${zlib_root})
irscope_library(bzip2 FROM ${bzip2_root}
  SOURCES blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c HEADERS ${bzip2_root})
irscope_library(zstd FROM ${zstd_root}/lib SOURCES common/*.c decompress/*.c
  HEADERS ${zstd_root}/lib DEFINE ZSTD_DISABLE_ASM)
set(lzma ${xz_root}/src/liblzma)
set(filters LZMA1 LZMA2 X86 ARM ARM64 ARMTHUMB IA64 POWERPC SPARC RISCV DELTA)
list(TRANSFORM filters PREPEND DECODER_)
irscope_library(xz FROM ${lzma}
  SOURCES check/check.c check/crc*_fast.c check/sha256.c common/*.c delta/*.c lz/*.c lzma/*.c simple/*.c
  WITHOUT "encoder|easy_|fastpos|hardware|_mt|outqueue|string_conversion|microlzma|file_info"
  HEADERS ${lzma}/api
  INCLUDE ${xz_root}/src/common ${lzma}/check ${lzma}/common ${lzma}/delta ${lzma}/lz ${lzma}/lzma
    ${lzma}/rangecoder ${lzma}/simple
  HAVE STDBOOL_H STDINT_H INTTYPES_H CHECK_CRC32 CHECK_CRC64 CHECK_SHA256 DECODERS ${filters})
set(limits SIZE_MAX SSIZE_MAX INT32_MAX INT32_MIN UINT32_MAX INT64_MAX INT64_MIN UINT64_MAX INTMAX_MAX INTMAX_MIN
  UINTMAX_MAX)
list(TRANSFORM limits PREPEND DECL_)
file(CONFIGURE OUTPUT ${generated}/empty/config.h CONTENT "")
irscope_library(archive FROM ${libarchive_root}/libarchive
  SOURCES archive_acl.c archive_check_magic.c archive_cmdline.c archive_cryptor.c archive_entry.c
    archive_entry_sparse.c archive_entry_xattr.c archive_hmac.c archive_ppmd7.c archive_ppmd8.c archive_rb.c
    archive_read.c archive_read_add_passphrase.c archive_read_open_memory.c archive_read_support_filter_bzip2.c
    archive_read_support_filter_gzip.c archive_read_support_filter_xz.c archive_read_support_filter_zstd.c
    archive_read_support_format_7zip.c archive_read_support_format_raw.c archive_read_support_format_tar.c
    archive_read_support_format_zip.c archive_string.c archive_string_sprintf.c archive_util.c archive_virtual.c
  HEADERS ${libarchive_root}/libarchive INCLUDE ${generated}/empty USES bzip2 xz zlib zstd
  DEFINE HAVE_CONFIG_H __LIBARCHIVE_CONFIG_H_INCLUDED _GNU_SOURCE _FILE_OFFSET_BITS=64 ICONV_CONST= SIZEOF_WCHAR_T=4
    $<$<NOT:$<PLATFORM_ID:Darwin>>:MAJOR_IN_SYSMACROS>
  HAVE BZLIB_H CTYPE_H EILSEQ ERRNO_H FCNTL FCNTL_H ICONV ICONV_H INTTYPES_H LANGINFO_H LIBBZ2 LIBLZMA LIBZ LIBZSTD
    LIMITS_H LOCALE_H LOCALTIME_R LZMA_H MBRTOWC MEMMOVE MKSTEMP NL_LANGINFO STDARG_H STDINT_H STDLIB_H STRING_H
    SYS_STAT_H SYS_TYPES_H TIME_H UNISTD_H WCHAR_H WCRTOMB WCSCPY WCSLEN WMEMCMP WMEMCPY WMEMMOVE ZLIB_H ZSTD_H
    ${limits})

set(licences
  bzip2/LICENSE fast_float/LICENSE-MIT fmt/LICENSE.rst libarchive/COPYING protozero/LICENSE.md re2/LICENSE
  robin_map/LICENSE simdjson/LICENSE xxhash/LICENSE xz/COPYING.0BSD zlib/LICENSE zstd/LICENSE)

if(NOT EMSCRIPTEN)
  irscope_headers(cli11 ${cli11_root}/include)
  irscope_headers(httplib ${httplib_root})

  # toml++ takes some letters outside a string, such as "é", for unreachable. They are just not white space.
  set(letters toml++/impl/unicode_autogenerated.hpp)
  file(COPY ${toml_root}/include/ DESTINATION ${generated}/toml PATTERN unicode_autogenerated.hpp EXCLUDE)
  file(READ ${toml_root}/include/${letters} text)
  string(REPLACE "default: TOML_UNREACHABLE" "default: return false" text "${text}")
  file(CONFIGURE OUTPUT ${generated}/toml/${letters} CONTENT "${text}" @ONLY)
  irscope_headers(toml ${generated}/toml)

  configure_file(${libpng_root}/scripts/pnglibconf.h.prebuilt ${generated}/png/pnglibconf.h COPYONLY)
  irscope_library(png FROM ${libpng_root} SOURCES png*.c WITHOUT "pngtest|pngpread"
    HEADERS ${libpng_root} ${generated}/png DEFINE PNG_ARM_NEON_OPT=0 USES zlib)

  file(CONFIGURE OUTPUT ${generated}/freetype/modules.h CONTENT [[
FT_USE_MODULE(FT_Driver_ClassRec, tt_driver_class)
FT_USE_MODULE(FT_Driver_ClassRec, cff_driver_class)
FT_USE_MODULE(FT_Module_Class, psaux_module_class)
FT_USE_MODULE(FT_Module_Class, psnames_module_class)
FT_USE_MODULE(FT_Module_Class, sfnt_module_class)
FT_USE_MODULE(FT_Renderer_Class, ft_smooth_renderer_class)
]])
  irscope_library(freetype FROM ${freetype_root}/src
    SOURCES base/ftbase.c base/ftbbox.c base/ftbitmap.c base/ftdebug.c base/ftglyph.c base/ftinit.c base/ftmm.c
      base/ftsynth.c base/ftsystem.c cff/cff.c gzip/ftgzip.c psaux/psaux.c psnames/psnames.c sfnt/sfnt.c
      smooth/smooth.c truetype/truetype.c
    HEADERS ${freetype_root}/include INCLUDE ${generated} USES zlib
    DEFINE FT2_BUILD_LIBRARY FT_CONFIG_OPTION_SYSTEM_ZLIB "FT_CONFIG_MODULES_H=<freetype/modules.h>")

  set(PIXMAN_VERSION_MAJOR 0)
  set(PIXMAN_VERSION_MINOR 44)
  set(PIXMAN_VERSION_MICRO 0)
  configure_file(${pixman_root}/pixman/pixman-version.h.in ${generated}/pixman/pixman-version.h @ONLY)
  irscope_library(pixman FROM ${pixman_root}/pixman SOURCES *.c
    WITHOUT "-(arm-.*|mips-.*|mmx|region|rvv|sse2|ssse3|vmx)\\.c"
    HEADERS ${pixman_root}/pixman ${generated}/pixman DEFINE PACKAGE=pixman TLS=__thread)

  file(CONFIGURE OUTPUT ${generated}/cairo/cairo-features.h CONTENT [[
#define CAIRO_FEATURES_H
#define CAIRO_HAS_FT_FONT 1
#define CAIRO_HAS_IMAGE_SURFACE 1
#define CAIRO_HAS_PDF_SURFACE 1
#define CAIRO_HAS_PNG_FUNCTIONS 1
#define CAIRO_HAS_RECORDING_SURFACE 1
#define CAIRO_HAS_USER_FONT 1
]])
  irscope_library(cairo FROM ${cairo_root}/src SOURCES cairo*.c
    WITHOUT "-(xlib|xcb|quartz|script|ps|svg|tee|colr|image-mask)-"
    HEADERS ${cairo_root}/src ${generated}/cairo INCLUDE ${generated}/empty USES freetype pixman png zlib
    DEFINE _GNU_SOURCE CAIRO_COMPILATION CAIRO_HAS_PTHREAD HAS_PIXMAN_GLYPHS SIZEOF_INT=4 SIZEOF_LONG_LONG=8
      SIZEOF_LONG=${CMAKE_SIZEOF_VOID_P} SIZEOF_VOID_P=${CMAKE_SIZEOF_VOID_P} WARN_UNUSED_RESULT=
    HAVE C11_ATOMIC_PRIMITIVES CLOCK_GETTIME CTIME_R GMTIME_R LOCALTIME_R NEWLOCALE STDINT_H STRNDUP STRTOD_L
      UINT64_T UNISTD_H ZLIB)

  set(fonts ${liberation_root}/fonts/truetype/liberation2/LiberationSans-Regular.ttf
    ${liberation_root}/fonts/truetype/liberation2/LiberationSans-Bold.ttf
    ${microhei_root}/fonts/truetype/wqy/wqy-microhei.ttc)
  list(APPEND licences cairo/COPYING-MPL-1.1 cli11/LICENSE freetype/docs/FTL.TXT httplib/LICENSE
    liberation/doc/fonts-liberation2/copyright libpng/LICENSE microhei/doc/fonts-wqy-microhei/copyright
    pixman/COPYING toml/LICENSE)
endif()

if(IRSCOPE_TESTS)
  irscope_library(gtest FROM ${googletest_root}
    SOURCES googletest/src/gtest-all.cc googlemock/src/gmock-all.cc googlemock/src/gmock_main.cc
    HEADERS ${googletest_root}/googletest/include ${googletest_root}/googlemock/include
    INCLUDE ${googletest_root}/googletest ${googletest_root}/googlemock)
  target_compile_options(lib_gtest PRIVATE -O0)
endif()

# What is linked in or bundled goes out with its licence.
file(READ ${PROJECT_SOURCE_DIR}/LICENSE notices)
foreach(licence ${licences})
  string(REGEX MATCH "^([^/]+)/(.+)$" licence ${licence})
  file(READ ${${CMAKE_MATCH_1}_root}/${CMAKE_MATCH_2} text)
  string(APPEND notices "\n\n======== ${CMAKE_MATCH_1} ========\n\n${text}")
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/licences.txt "${notices}")
