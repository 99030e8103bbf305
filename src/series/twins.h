#pragma once

#include "series/stage.h"

namespace irscope::series {

struct NamedFile {
  std::string path;
  formats::DumpName name;
  bool is_dump = false;                  ///< Named and numbered by a framework.
  std::shared_ptr<const Source> member;  ///< The file, if it is in an archive.
};

/// The dumps of one folder in order, with one file for each stage: the best of its twins. A file whose name
/// lacks the graph's id gets it from its twin, or from the others if they agree.
///
/// Each spelling counts its files by itself, so the numbers of twins can drift apart. Twins are therefore
/// paired by the stage's name and turn, and a file without a twin follows the one that it follows in its own
/// spelling.
std::vector<NamedFile> without_twins(std::vector<NamedFile> files);

}  // namespace irscope::series
