# Bundles web/src with esbuild, and embeds the result in irscope_page. The viewer uses no package at run time, so a
# build needs neither Node nor a download.
set(bundle ${PROJECT_BINARY_DIR}/viewer)
file(GLOB viewer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/src/*.*)
add_custom_command(
  OUTPUT ${bundle}/assets.cc
  COMMAND ${ESBUILD} app=main.ts app=style.css --bundle --minify --target=es2021 --log-level=warning --outdir=${bundle}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${bundle} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web/src
  DEPENDS ${viewer_sources} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Bundling the viewer")
target_sources(irscope_page PRIVATE ${bundle}/assets.cc)
