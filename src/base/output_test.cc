#include "base/output.h"

#include <gtest/gtest.h>

#include <atomic>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/parallel.h"
#include "base/test_folder.h"

namespace irscope {
namespace {

TEST(Output, ReplacesAFileOnlyWhenFinished) {
  const TestFolder folder;
  const std::string path = folder.write("out.txt", "old");
  Output::file(path) << std::string(100'000, 'x');
  EXPECT_EQ(folder.read("out.txt"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.root()), {}), 1);

  Output out = Output::file(path);
  out << 12 << " " << -0.25 << " " << 3.0;
  out.finish();
  EXPECT_EQ(folder.read("out.txt"), "12 -0.3 3");
}

TEST(Output, AFullDiskIsAnError) {
  Output out = Output::file("/dev/full");
  out << "text";
  EXPECT_THROW(out.finish(), Error);
}

TEST(JsonWriter, EscapesAnyBytes) {
  Output out;
  JsonWriter json(out);
  json.begin_object().field("a\"", "\\\n\x01\xff中").key("b").begin_array().begin_array();
  json.value(true).value(2).null().end_array().end_array().end_object();
  EXPECT_EQ(out.text(),
            "{\n  \"a\\\"\": \"\\\\\\n\\u0001\\\\xff中\",\n  \"b\": [\n    [true, 2, null]\n  ]\n}\n");
}

TEST(Parallel, RunsEachOnceAndPassesOnAFailure) {
  std::atomic<size_t> sum = 0;
  parallel_for(100, [&](size_t i) { sum += i; });
  EXPECT_EQ(sum, 4950);
  const auto fail_once = [](size_t i) {
    if (i == 7) throw Error("seven");
  };
  EXPECT_THROW(parallel_for(100, fail_once), Error);
}

}  // namespace
}  // namespace irscope
