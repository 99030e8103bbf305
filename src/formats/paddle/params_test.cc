#include "formats/paddle/params.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "formats/paddle/legacy_testing.h"

namespace irscope::formats::paddle {
namespace {

/// A tensor whose bytes are all `fill`.
std::string params_record(int64_t count, char fill, int dtype = 5) {
  const std::string desc = tensor_desc({count}, dtype);
  return std::string(16, '\0') + static_cast<char>(desc.size()) + std::string(3, '\0') + desc +
         std::string(count * 4, fill);
}

class PaddleParams : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  ir::Module open(const std::string& name, const std::string& bytes) const {
    return read_last(Source::open(write(name, bytes)), {});
  }

  ir::Module open_model(const std::string& name = "m.v1.pdmodel") const {
    return open(name, top_block(dense_var("w_2", {1}, true) + dense_var("w_10", {2}, true)));
  }

  static std::string contents(const ir::Module& module, size_t value) {
    const ir::Tensor* data = module.values()[value].data;
    return data != nullptr ? std::string(data->load(*data, module.source()).bytes) : "none";
  }

  /// The one warning that the model gets with these weights, none of which it may take.
  std::string refusal(const std::string& params) const {
    write("m.v1.pdiparams", params);
    const ir::Module module = open_model();
    EXPECT_EQ(contents(module, 0) + contents(module, 1), "nonenone");
    EXPECT_FALSE(module.is_partial());
    return module.warnings().size() == 1 ? module.warnings()[0] : "";
  }

 private:
  std::filesystem::path folder_ = testing::TempDir() + "irscope-paddle-params-" + std::to_string(::getpid());
};

TEST_F(PaddleParams, AreInThePlainOrderOfNamesAndStayUndecoded) {
  write("m.v1.pdiparams", params_record(2, 'a') + params_record(1, 'b'));
  const ir::Module module = open_model();
  EXPECT_THAT(module.warnings(), testing::IsEmpty());
  EXPECT_EQ(contents(module, 0), "bbbb");
  EXPECT_EQ(contents(module, 1), "aaaaaaaa");
  EXPECT_TRUE(module.values()[0].data->elements.empty());
}

TEST_F(PaddleParams, MayBeAbsent) {
  const ir::Module module = open_model();
  EXPECT_THAT(module.warnings(), testing::IsEmpty());
  EXPECT_EQ(contents(module, 0), "none");
}

TEST_F(PaddleParams, ThatDoNotFitGiveNoContents) {
  const std::string first = params_record(2, 'a');
  EXPECT_THAT(refusal(first), testing::EndsWith("it has 1 tensor, and the model has 2 weights"));
  EXPECT_THAT(refusal(first + first), testing::EndsWith("it has float32 2 for 'w_2', which is float32 1"));
  EXPECT_THAT(refusal(first + params_record(1, 'b', 2)), testing::HasSubstr("it has int32 1 for 'w_2'"));
  const std::string whole = first + params_record(1, 'b');
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal(whole.substr(0, size)), testing::HasSubstr("'m.v1.pdiparams' does not fit")) << size;
  }
  for (size_t at = 0; at < 24; ++at) {
    std::string corrupt = whole;
    corrupt[at] = '\xFF';
    EXPECT_THAT(refusal(corrupt), testing::HasSubstr("does not fit")) << at;
  }
}

TEST_F(PaddleParams, OfPaddle1MayBeOneFileEach) {
  write("w_10", params_record(2, 'a'));
  const ir::Module module = open_model("__model__");
  EXPECT_EQ(contents(module, 0), "none");
  EXPECT_EQ(contents(module, 1), "aaaaaaaa");
}

TEST_F(PaddleParams, OfPirMayHoldPersistableDataOrNot) {
  const std::string model =
      R"({"base_code":{"magic":"pir","version":1},"program":{"regions":[{"blocks":[{"ops":[
    {"#":"p","A":[0,1,1,"w"],"O":{"%":1,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[1],"NCHW",[],0]}}},
    {"#":"1.data","A":[{"N":"name","AT":{"#":"0.a_str","D":"moment"}}],"I":[],
     "OA":[{"N":"persistable","AT":{"#":"0.a_array","D":[{"#":"0.a_bool","D":true}]}}],
     "O":[{"%":2,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[1],"NCHW",[],0]}}]}]}]}]}})";
  write("m.pdiparams", params_record(1, 'a') + params_record(1, 'b'));
  EXPECT_EQ(contents(open("m.json", model), 0), "bbbb");
  write("m.pdiparams", params_record(1, 'c'));
  const ir::Module module = open("m.json", model);
  EXPECT_EQ(contents(module, 0) + contents(module, 1), "ccccnone");
}

TEST_F(PaddleParams, LackParametersThatAreNotPersistable) {
  const std::string model =
      R"({"base_code":{"magic":"pir","version":1},"program":{"regions":[{"blocks":[{"ops":[
    {"#":"p","A":[0,1,1,"w"],"O":{"%":1,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[1],"NCHW",[],0]}}},
    {"#":"p","A":[0,1,1,"state"],"O":{"%":2},"OA":[0,1,0]},
    {"#":"p","A":[0,1,1,"lstm_0.dropout_state__non_persistable"],"O":{"%":3}}]}]}]}})";
  write("m.pdiparams", params_record(1, 'a'));
  EXPECT_EQ(contents(open("m.json", model), 0), "aaaa");
}

TEST_F(PaddleParams, AloneAreNamedForWhatTheyAre) {
  EXPECT_THAT([&] { open("weights", params_record(2, 'a')); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("it is a Paddle .pdiparams file")));
  EXPECT_FALSE(is_params(std::string(100, '\0')));
}

}  // namespace
}  // namespace irscope::formats::paddle
