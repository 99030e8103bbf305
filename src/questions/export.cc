#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "formats/profiles.h"
#include "questions/question.h"
#include "questions/report.h"
#include "tensorboard/events.h"
#include "workspace/costs.h"

namespace irscope::questions {
namespace {

struct Export {
  std::string output;  ///< The file that was written.
  IRSCOPE_RECORD(Export, output)
};

class ExportAnswer : public Answer {
 public:
  struct Given : StageOptions {
    void declare(Options& options, Settings& settings) {
      StageOptions::declare(options, settings, SIZE_MAX);
      options.push_back({.flags = "--to",
                         .target = &tool,
                         .help = "The tool, or html for a page that holds the viewer and every stage",
                         .choices = {"tensorboard", "perfetto", "html"},
                         .is_required = true});
      options.push_back({.flags = "-o,--output",
                         .target = &output,
                         .help = "TensorBoard's folder, Perfetto's .json file, or the page",
                         .file = Option::File::Written,
                         .is_required = true});
      options.push_back(
          {"--weights", &with_weights, "Put the weights into the page too (default: only their hashes)"});
      add_diff_rules(options, settings);
      add_shapes(options, settings);
      add_overlays(options, settings);
    }
    std::string tool;
    std::string output;
    bool with_weights = false;
  };

  ExportAnswer(const Given& given, Context& context) : file_(given.output) {
    if (given.tool == "html") {
      save_report(given.source, given.stage, given.with_weights, context);
      return;
    }
    if (given.with_weights) throw Error("--weights goes with --to html");
    for (const char* name : {"profile", "compare"}) {
      if (context.given.contains(name)) throw Error(fmt::format("--{} goes with --to html", name));
    }
    if (given.tool == "perfetto") {
      Output out = Output::file(file_);
      const std::vector<std::string> warnings = formats::write_merged_trace(given.source.paths, out);
      context.commit(out);
      context.warn_of_each("input", warnings);
      return;
    }
    const Stage stage = context.open_stage(given);
    context.read(stage);
    const std::shared_ptr<const workspace::Inferred> shapes = stage.workspace->shapes(stage.index);
    std::error_code error;
    std::filesystem::create_directories(given.output, error);
    if (error) throw Error(fmt::format("{}: cannot make this folder: {}", given.output, error.message()));
    // The name is always the same, so that exporting again replaces the run and does not add to it.
    file_ += "/events.out.tfevents.0.irscope";
    Output out = Output::file(file_);
    tensorboard::write_events(shapes->module(), shapes->inference, workspace::memory_of(*shapes), out);
    context.commit(out);
    context.note("hint", "to see it: tensorboard --logdir " + given.output);
  }

  void print(const Printer& /*printer*/) const override {}
  Export data() const { return {file_}; }

 private:
  std::string file_;
};

}  // namespace

Question export_question() {
  return question_for<ExportAnswer>(
      {"export", "Write a compilation as one page, a graph for TensorBoard, or profiles for Perfetto",
       "model.onnx --to tensorboard -o logs/", std::vector<Tab>(), Question::Prints::Nothing});
}

}  // namespace irscope::questions
