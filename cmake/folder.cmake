# Clang parses the common headers once. GCC gains little from that, and so is the build that finds a missing #include.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(has_precompiled_headers ON)
  set(common_headers <algorithm> <array> <cmath> <deque> <filesystem> <functional> <future> <map> <memory> <numeric>
    <optional> <ranges> <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)
  file(CONFIGURE OUTPUT empty.cc CONTENT "")
  add_library(precompiled STATIC ${PROJECT_BINARY_DIR}/empty.cc)
  target_link_libraries(precompiled PRIVATE lib_fmt)
  target_precompile_headers(precompiled PRIVATE ${common_headers})
  if(IRSCOPE_TESTS)
    add_executable(precompiled_for_tests ${PROJECT_BINARY_DIR}/empty.cc)
    target_link_libraries(precompiled_for_tests PRIVATE lib_fmt lib_gtest)
    target_compile_options(precompiled_for_tests PRIVATE -O0)
    target_precompile_headers(precompiled_for_tests PRIVATE ${common_headers} <random> <gmock/gmock.h>)
  endif()
endif()

# irscope_folder(NAME [USES folder...] [TEST_USES folder...] [LIBRARIES target...] [PARTS subfolder...])
#
# Makes the library irscope_NAME from src/NAME, and a test program from the *_test.cc files beside
# the code. Each folder has an include root of its own, so including a header of a folder that is not
# under USES does not compile. Each of PARTS is a unity group and a test program of its own. A file that ends in
# _native.cc or _browser.cc belongs to only that build.
function(irscope_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;TEST_USES;LIBRARIES;PARTS")
  list(TRANSFORM arg_USES PREPEND irscope_)
  list(TRANSFORM arg_TEST_USES PREPEND irscope_)
  set(target irscope_${name})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${root}/${name} SYMBOLIC)

  add_library(${target} STATIC)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PUBLIC ${root})
  target_link_libraries(${target} PUBLIC ${arg_USES} ${arg_LIBRARIES})
  if(has_precompiled_headers AND arg_USES)
    target_precompile_headers(${target} REUSE_FROM precompiled)
  endif()

  list(TRANSFORM arg_PARTS PREPEND ${name}/)
  foreach(folder ${name} ${arg_PARTS})
    string(REPLACE / _ group ${folder})
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cc)
    set(tests ${sources})
    list(FILTER sources EXCLUDE REGEX "(_test|cli/main|cli/program|_${other_platform})\\.cc$")
    list(FILTER tests INCLUDE REGEX "_test\\.cc$")
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    if(IRSCOPE_TESTS AND tests)
      add_executable(${group}_test ${tests})
      target_link_libraries(${group}_test PRIVATE ${target} ${arg_TEST_USES} lib_gtest)
      target_compile_definitions(${group}_test PRIVATE IRSCOPE_ROOT="${PROJECT_SOURCE_DIR}")
      target_compile_options(${group}_test PRIVATE -O0) # Test bodies compile three times faster.
      if(has_precompiled_headers)
        target_precompile_headers(${group}_test REUSE_FROM precompiled_for_tests)
      endif()
      add_test(NAME ${group} COMMAND ${group}_test --gtest_brief=1)
      if(group MATCHES "^(diff|workspace|questions)$")
        set_tests_properties(${group} PROPERTIES COST 100) # The longest tests start first.
      endif()
    endif()
  endforeach()
endfunction()
