# Run at install time: copies the libraries of `program`, and those in `loaded_later` with theirs, into the package.
# Each goes under the name that it is asked for by, with its licence where Debian's packages say what that is.
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${program}
  LIBRARIES ${loaded_later}
  RESOLVED_DEPENDENCIES_VAR libraries
  CONFLICTING_DEPENDENCIES_PREFIX twice
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")
foreach(name ${twice_FILENAMES})
  list(GET twice_${name} 0 first)
  list(APPEND libraries ${first})
endforeach()

set(folder ${CMAKE_INSTALL_PREFIX}/irscope/libs)
file(MAKE_DIRECTORY ${folder}/licences)
foreach(library ${libraries} ${loaded_later})
  get_filename_component(name ${library} NAME)
  file(REAL_PATH ${library} real)
  file(COPY_FILE ${real} ${folder}/${name})
  get_filename_component(real_name ${real} NAME)
  execute_process(COMMAND dpkg-query --search */${real_name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${folder}/licences/${package})
  endif()
endforeach()
