# The program, the library that Python loads, and the resources that both read.

# build/irscope has all of the code, and finds its resources in build/resources.
add_executable(irscope src/cli/main.cc src/cli/program.cc)
target_link_libraries(irscope PRIVATE irscope_cli)
file(COPY ${fonts} DESTINATION ${PROJECT_BINARY_DIR}/resources)

# The program needs the library too, for the commands that are written in Python.
add_library(irscope_library SHARED
  src/python/library.cc src/python/graph.cc src/python/read_ahead.cc src/cli/program.cc)
set_target_properties(irscope_library PROPERTIES OUTPUT_NAME irscope SUFFIX .so)
target_link_libraries(irscope_library PRIVATE irscope_cli)
add_dependencies(irscope irscope_library)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Python may load other copies of the libraries that are linked in, and a framework such as TVM exports its own
  # instances of the standard templates. Ours must not be mixed with those, so only our functions are visible.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: irscope_*; local: *; };\n")
  target_link_options(irscope_library PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map)
endif()

# An installation holds the code once: bin/irscope only calls libexec/irscope/libirscope.so. The second path is where
# a wheel has that before it is installed, for auditwheel. `pip install --target` would drop a folder called lib.
add_executable(irscope_launcher src/cli/main.cc)
target_include_directories(irscope_launcher PRIVATE src)
target_link_libraries(irscope_launcher PRIVATE irscope_library)
set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
set_target_properties(irscope_launcher PROPERTIES OUTPUT_NAME irscope RUNTIME_OUTPUT_DIRECTORY launcher
  INSTALL_RPATH "${origin}/../libexec/irscope;${origin}/../data/libexec/irscope")

set(resources ${fonts} ${IRSCOPE_SITE})
if(SKBUILD)
  set(programs_folder ${SKBUILD_SCRIPTS_DIR})
  set(library_folder ${SKBUILD_DATA_DIR}/libexec/irscope)
else()
  set(programs_folder bin)
  set(library_folder libexec/irscope)
endif()
install(TARGETS irscope_launcher DESTINATION ${programs_folder})
install(TARGETS irscope_library DESTINATION ${library_folder})
install(FILES ${resources} DESTINATION ${library_folder}/resources)
if(are_libraries_pinned)
  install(FILES ${PROJECT_BINARY_DIR}/licences.txt DESTINATION ${library_folder})
endif()

# The standalone program has its resources inside itself.
set(code "#include \"codec/resources.h\"\n")
foreach(resource ${resources})
  get_filename_component(name ${resource} NAME)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  string(APPEND code "
asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${resource}\"\n${symbol}_end:\n.popsection)\");
extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];
const bool has_${symbol} = irscope::embed_resource(\"${name}\", {${symbol}, ${symbol}_end});\n")
endforeach()
file(CONFIGURE OUTPUT embedded_resources.cc CONTENT "${code}")
add_executable(irscope_standalone EXCLUDE_FROM_ALL
  src/cli/main.cc src/cli/program.cc ${PROJECT_BINARY_DIR}/embedded_resources.cc)
set_source_files_properties(${PROJECT_BINARY_DIR}/embedded_resources.cc PROPERTIES OBJECT_DEPENDS "${resources}")
# ccache does not see the files that the assembler includes.
set_target_properties(irscope_standalone PROPERTIES UNITY_BUILD OFF CXX_COMPILER_LAUNCHER "")
target_link_libraries(irscope_standalone PRIVATE irscope_cli)
