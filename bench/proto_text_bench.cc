// How fast one core reads protobuf text: proto_text_bench GE_DUMP

#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>

#include "formats/registry.h"

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) return 2;
  const auto source = irscope::Source::open(argv[1]);
  benchmark::RegisterBenchmark("import", [&](benchmark::State& state) {
    while (state.KeepRunning()) benchmark::DoNotOptimize(irscope::formats::read_last(source).ops().size());
    state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(source->bytes().size()));
  });
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
