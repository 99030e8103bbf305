# The libraries and fonts that irscope is built with, by their paths in Debian's pool and their SHA-256 hashes.
# Each is downloaded from the mirror that IRSCOPE_MIRROR names, checked, and unpacked once for all builds.
set(IRSCOPE_SOURCES ${PROJECT_SOURCE_DIR}/build-sources CACHE PATH "Where the pinned libraries are unpacked")

# Sets NAME_root to the unpacked folder.
function(irscope_pin name path hash)
  string(SUBSTRING ${hash} 0 12 short_hash)
  set(root ${IRSCOPE_SOURCES}/${name}-${short_hash})
  set(${name}_root ${root} PARENT_SCOPE)
  file(LOCK ${IRSCOPE_SOURCES} DIRECTORY GUARD FUNCTION)
  if(EXISTS ${root})
    return()
  endif()
  set(address ${IRSCOPE_MIRROR}/pool/main/${path})
  set(part ${root}.part)
  file(REMOVE_RECURSE ${part})
  foreach(attempt RANGE 2)
    file(DOWNLOAD ${address} ${part}/archive STATUS status INACTIVITY_TIMEOUT 60)
    file(SHA256 ${part}/archive found_hash)
    if(found_hash STREQUAL hash)
      break()
    endif()
  endforeach()
  if(NOT found_hash STREQUAL hash)
    list(GET status 1 cause)
    message(FATAL_ERROR "${address} did not give the file with the hash ${hash} (${cause}). Name another mirror "
      "of Debian in IRSCOPE_MIRROR, or set it to \"none\" to build with this system's libraries.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${part}/archive DESTINATION ${part}/files)
  if(path MATCHES "\\.deb$")
    file(ARCHIVE_EXTRACT INPUT ${part}/files/data.tar.xz DESTINATION ${part}/data)
    set(top ${part}/data/usr/share)
  else()
    file(GLOB top ${part}/files/*)
  endif()
  file(RENAME ${top} ${root})
  file(REMOVE_RECURSE ${part})
endfunction()

irscope_pin(zlib z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
  60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb)
irscope_pin(bzip2 b/bzip2/bzip2_1.0.8.orig.tar.gz
  ab5a03176ee106d3f0fa90e381da478ddae405918153cca248e682cd0c4a2269)
irscope_pin(xz x/xz-utils/xz-utils_5.8.1.orig.tar.xz
  0b54f79df85912504de0b14aec7971e3f964491af1812d83447005807513cd9e)
irscope_pin(zstd libz/libzstd/libzstd_1.5.7+dfsg.orig.tar.xz
  0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5)
irscope_pin(libarchive liba/libarchive/libarchive_3.7.4.orig.tar.xz
  f887755c434a736a609cbd28d87ddbfbe9d6a3bb5b703c22c02f6af80a802735)
irscope_pin(re2 r/re2/re2_20220601+dfsg.orig.tar.xz
  3bc61251da3b0b97be40a8a127818c517c62516e4eda11fc901d29496663df54)
# Debian leaves the generated tables out of that last RE2 without Abseil, so they come from a later one.
irscope_pin(re2_tables r/re2/re2_20240702.orig.tar.gz
  eb2df807c781601c14a260a507a5bb4509be1ee626024cb45acbd57cb9d4032b)
irscope_pin(simdjson s/simdjson/simdjson_3.12.3.orig.tar.gz
  d0af071f2f4187d8b26b556e83ef832b634bd5feb4e2f537b9dabbd334d4e334)
irscope_pin(fmt f/fmtlib/fmtlib_9.1.0+ds1.orig.tar.gz
  84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583)
irscope_pin(fast_float f/fast-float/fast-float_8.0.0.orig.tar.gz
  f312f2dc34c61e665f4b132c0307d6f70ad9420185fa831911bc24408acf625d)
irscope_pin(xxhash x/xxhash/xxhash_0.8.3.orig.tar.gz
  aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80)
irscope_pin(protozero p/protozero/protozero_1.8.1.orig.tar.gz
  6c7a896f1dc08435e8cd4f3780ff688cd0bfce6890599b755f6f3cb36398dc25)
irscope_pin(robin_map r/robin-map/robin-map_1.3.0.orig.tar.xz
  f673e3f86939e48b302c04d05c1df3631654d6b8ab13adf4b49e53d896dbe91d)
irscope_pin(httplib c/cpp-httplib/cpp-httplib_0.18.7.orig.tar.xz
  c88f6495da71e778c82c22995b547a92ceb41cc4016f9028df67106a24b9210d)
irscope_pin(cli11 c/cli11/cli11_2.1.2+ds.orig.tar.xz
  8143d20b688e98ccce8e24562d3b68e5f47c12e896c42c7ca8553dbde5bed55d)
irscope_pin(toml t/tomlplusplus/tomlplusplus_3.4.0+ds.orig.tar.xz
  0ae736e13a49cc8a0aa7799705cf18bd93f5f56624613e6aa554b65fe2d72768)
irscope_pin(libpng libp/libpng1.6/libpng1.6_1.6.48.orig.tar.gz
  b17e99026055727e8cba99160c3a9a7f9af788e9f786daeadded5a42243f1dd0)
irscope_pin(freetype f/freetype/freetype_2.13.3+dfsg.orig.tar.xz
  686ec73cbf6783b245dd068a09ce807b729ac0f8a46dd70f7867923c32fdf4de)
irscope_pin(pixman p/pixman/pixman_0.44.0.orig.tar.gz
  89a4c1e1e45e0b23dffe708202cb2eaffde0fe3727d7692b2e1739fec78a7dac)
irscope_pin(cairo c/cairo/cairo_1.18.4.orig.tar.xz
  445ed8208a6e4823de1226a74ca319d3600e83f6369f99b14265006599c32ccb)
# Debian's package mends the widths of the Korean glyphs.
irscope_pin(microhei f/fonts-wqy-microhei/fonts-wqy-microhei_0.2.0-beta-3.1_all.deb
  239163df984eea5c9da3b551aee374936222cdbd67f1a1be3cdcf3d76143ad66)
irscope_pin(liberation f/fonts-liberation2/fonts-liberation2_2.1.5-1_all.deb
  35ffaa54f117e633e89a5da89af235a073b34dbe582726fbf6989568f7fd9bda)
irscope_pin(googletest g/googletest/googletest_1.16.0.orig.tar.gz
  2f54382b5d13d6cd0be2afc524f1e510d37f8ba78c2d439c5bea64ef37e30d01)
