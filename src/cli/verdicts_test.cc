// Verdicts that would rule something out, on inputs where they must not, and alarms that must not be raised.

#include <fmt/core.h>

#include "cli/test_run.h"

namespace irscope::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// An .npy file of one dimension.
template <class T>
std::string npy_of(const std::vector<T>& numbers, const std::string& descr = "'<f4'") {
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},)}}\n", descr, numbers.size());
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T));
}

TEST(Compare, SmallTensorsFailUnlessTheUserChoseTheTest) {
  const TestFolder folder;
  const std::string a = folder.write("a.npy", npy_of<float>({1e-5F, 2e-5F}));
  const std::string b = folder.write("b.npy", npy_of<float>({-1e-5F, -2e-5F}));
  EXPECT_EQ(irscope({"compare", a, b}).status, 1);
  EXPECT_EQ(irscope({"compare", a, b, "-e", "0.001"}).status, 0);
  EXPECT_EQ(irscope({"compare", a, b, "--atol", "0.001"}).status, 0);
  EXPECT_EQ(irscope({"compare", a, b, "-e", "0.001", "--tolerance", "0.001"}).status, 1);
  for (const char* flag : {"-e", "--atol", "--rtol", "--tolerance"})
    EXPECT_THAT(irscope({"compare", a, b, flag, "nan"}).err, HasSubstr("'nan' is no number"));
}

TEST(Compare, ReadsBfloat16FromAStructureOfThatName) {
  const TestFolder folder;
  const std::string a = folder.write("a.npy", npy_of<float>({1.003F}));
  EXPECT_EQ(
      irscope({"compare", a, folder.write("b.npy", npy_of<uint16_t>({0x3F80}, "[('bfloat16', '<u2')]"))})
          .status,
      0);
  EXPECT_EQ(
      irscope({"compare", a, folder.write("c.npy", npy_of<uint16_t>({0x3F90}, "[('bfloat16', '<u2')]"))})
          .status,
      1);
}

TEST(Compare, CannotTellWhereAFileIsUnreadableOrOfNoKnownFormat) {
  const std::array<TestFolder, 2> runs;
  const auto compare = [&] { return irscope({"compare", runs[0].root(), runs[1].root(), "--json"}); };
  for (const TestFolder& run : runs) {
    run.write("x.npy", npy_of<float>({1}));
    run.write("y.bin", "raw numbers");
    run.write("notes.txt", "It ran in " + run.root());
  }
  EXPECT_EQ(compare().status, 0);
  for (const auto& [name, content] :
       {std::pair("y.bin", "other numbers"), {"z.txt", "1.5 2.5\n"}, {"x2.npy", "damaged"}}) {
    runs[1].write(name, content);
    EXPECT_EQ(compare().status, 2) << name;
    EXPECT_THAT(compare().out, AllOf(HasSubstr(R"("ok": false)"), HasSubstr("cannot tell"))) << name;
    runs[0].write(name, content);
  }
}

/// A GE graph in which `mc2` runs on stream 0 and hands its result to `user` on stream 2, by an event on
/// stream 1.
std::string graph_with_attached_stream(const std::string& attribute) {
  const auto op = [](int id, const char* name, const char* type, int stream, const std::string& rest) {
    return fmt::format("op {{ name: '{}' type: '{}' id: {} stream_id: {} {} }}\n", name, type, id, stream,
                       rest);
  };
  const std::string result = " output_desc { dtype: DT_FLOAT shape { dim: 4 } layout: 'ND' }";
  const std::string event = " attr { key: 'event_id' value { i: 0 } }";
  return "graph { name: 'g'\n" + op(0, "x", "Data", -1, result) +
         op(1, "mc2", "Relu", 0, "input: 'x:0' " + attribute + result) +
         op(2, "send", "Send", 1, "input: 'mc2:-1'" + event) + op(3, "recv", "Recv", 2, event) +
         op(4, "user", "Abs", 2, "input: 'mc2:0' input: 'recv:-1'" + result) +
         op(5, "out", "NetOutput", 2, "input: 'user:0'") + "}\n";
}

TEST(Check, AnEventOnAnAttachedStreamOrdersTheOp) {
  const TestFolder folder;
  const auto check = [&](const std::string& attribute) {
    return irscope(
        {"check", folder.write("ge_proto_00001_Build.txt", graph_with_attached_stream(attribute))});
  };
  EXPECT_THAT(check("").out, HasSubstr("unordered"));
  EXPECT_EQ(check("attr { key: '_attached_stream_id' value { i: 1 } }").status, 0);
  EXPECT_EQ(check("attr { key: '_attached_stream_info_list' value { list { na { name: 'a' attr { key: "
                  "'_attached_resource_id' "
                  "value { i: 1 } } } val_type: VT_LIST_NAMED_ATTRS } } }")
                .status,
            0);
}

TEST(Diff, SaysThatAttributesInTheMetadataWereNotCompared) {
  const TestFolder folder;
  const std::string path =
      folder.write("a.txt", "def @main(%x) {\n  split(%x, meta[relay.attrs.SplitAttrs][0])\n}\n");
  EXPECT_THAT(irscope({"diff", path, path}).out,
              HasSubstr("No changes in structure; the attributes of 1 op not compared."));
}

TEST(Compare, CannotTellWhereAFileHasASecondArray) {
  const TestFolder folder;
  const std::string first = npy_of<float>({1});
  EXPECT_EQ(irscope({"compare", folder.write("a.npy", first + npy_of<float>({2})),
                     folder.write("b.npy", first + npy_of<float>({3}))})
                .status,
            2);
}

TEST(Diff, GoesByTheHashesOfConstantsThatWereRecorded) {
  const TestFolder folder;
  const auto stage = [&](const std::string& name, const std::string& digest) {
    return folder.write(name,
                        "def @main(%x: Tensor[(9, 9), float32]) {\n  nn.dense(%x, meta[relay.Constant][0])\n "
                        " // irscope-digest " +
                            digest + " meta[relay.Constant][0]\n}\n");
  };
  const std::string first = stage("a.txt", std::string(32, 'a'));
  EXPECT_THAT(irscope({"diff", first, stage("b.txt", std::string(32, 'a')), "--json"}).out,
              HasSubstr(R"("verdict": "same",)"));
  EXPECT_EQ(irscope({"diff", first, stage("c.txt", std::string(32, 'b'))}).status, 1);
  EXPECT_THAT(irscope({"diff", first, stage("d.txt", "cut")}).out,
              AllOf(HasSubstr("No changes in structure"), HasSubstr("1 weight not compared")));
}

}  // namespace
}  // namespace irscope::cli
