# The core as WebAssembly, with Emscripten's loader in engine.js. scripts/make_site.py puts both into the page.
add_executable(engine src/browser/engine.cc)
target_link_libraries(engine PRIVATE irscope_routes)
# Above -O1, Emscripten 4 calls a newer Binaryen than conda-forge has for it. The objects are optimised already.
target_link_options(engine PRIVATE -O1 --no-entry -lworkerfs.js LINKER:--strip-all
  -sMODULARIZE -sEXPORT_NAME=loadEngine -sENVIRONMENT=worker -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB
  -sEXPORTED_FUNCTIONS=_malloc,_free -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8)
