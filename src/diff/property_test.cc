#include <gmock/gmock.h>

#include <map>
#include <set>

#include "diff/test_net.h"

namespace irscope::diff::test {
namespace {

constexpr std::array kUnary = {"Relu", "Tanh", "Exp", "Neg", "Softmax"};
constexpr std::array kBinary = {"Add", "Mul", "Sub", "Div"};

/// `blocks` copies of one random block, one after another. Without weights, nothing but their position tells
/// them apart.
Net random_net(unsigned seed, int block_size, int blocks, bool has_weights) {
  Net net;
  int last = net.add("Input");
  for (int block = 0; block < blocks; ++block) {
    std::mt19937 random(seed);
    std::vector<int> made = {last};
    std::set<int> unused = {last};
    const auto operand = [&] {
      const int step = made[made.size() - 1 - random() % std::min<size_t>(made.size(), 4)];
      unused.erase(step);
      return step;
    };
    for (int i = 0; i < block_size; ++i) {
      const unsigned roll = random() % 10;
      const int first = operand();
      if (roll < 4) {
        made.push_back(net.add(kUnary[random() % kUnary.size()], {first}));
      } else if (roll < 8 || !has_weights) {
        made.push_back(net.add(kBinary[random() % kBinary.size()], {first, operand()}));
      } else {
        made.push_back(net.add("MatMul", {first, net.add("Weight", {}, net.steps.size())}));
      }
      unused.insert(made.back());
    }
    last = net.add("Concat", {unused.begin(), unused.end()});
  }
  net.outputs = {last};
  return net;
}

Net net_for(unsigned seed) {
  return seed % 2 == 0 ? random_net(seed, 60, 1, seed % 4 == 0) : random_net(seed, 12, 8, seed % 4 == 1);
}

Net named(Net net, const std::string& prefix) {
  for (size_t i = 0; i < net.steps.size(); ++i) net.steps[i].name = prefix + std::to_string(i);
  return net;
}

/// Makes edits of four kinds, no two of them on neighbouring ops, and counts the summary line that each
/// should give.
class Editor {
 public:
  Editor(Net net, unsigned seed) : net_(std::move(net)), random_(seed), size_(net_.steps.size()) {}

  void edit() {
    const int index = pick();
    if (index < 0) return;
    const Step step = net_.steps[index];
    const unsigned roll = random_() % 4;
    if (roll == 0) {
      net_.steps[index].value = 7;
      ++expected_[step.type + ": k set"];
    } else if (roll == 1 && step.inputs.size() == 1) {
      net_.steps[index].type = "Floor";
      ++expected_[step.type + " → Floor"];
    } else if (roll == 2 && step.inputs.size() == 1) {
      for (Step& user : net_.steps) std::ranges::replace(user.inputs, index, step.inputs[0]);
      net_.steps[index].type.clear();
      ++expected_[step.type + " removed"];
    } else {
      const int inserted = net_.add("Sign", {step.inputs[0]});
      net_.steps[index].inputs[0] = inserted;
      ++expected_["Sign added"];
    }
  }

  const Net& net() const { return net_; }
  const std::map<std::string, size_t>& expected() const { return expected_; }

 private:
  bool has_twin(int index) const {
    const Step& step = net_.steps[index];
    return std::ranges::count_if(net_.steps, [&](const Step& other) {
             return other.type == step.type && std::ranges::is_permutation(other.inputs, step.inputs);
           }) > 1;
  }

  int pick() {
    for (int tries = 0; tries < 100; ++tries) {
      const int index = static_cast<int>(random_() % size_);
      const Step& step = net_.steps[index];
      if (step.inputs.empty() || step.type == "Concat" || near_.contains(index) || has_twin(index)) continue;
      near_.insert(index);
      near_.insert(step.inputs.begin(), step.inputs.end());
      for (size_t user = 0; user < size_; ++user) {
        if (std::ranges::count(net_.steps[user].inputs, index) > 0) near_.insert(user);
      }
      return index;
    }
    return -1;
  }

  Net net_;
  std::mt19937 random_;
  size_t size_;
  std::set<int> near_;
  std::map<std::string, size_t> expected_;
};

Editor edited(const Net& net, unsigned seed, unsigned edits) {
  Editor editor(net, seed);
  for (unsigned i = 0; i < edits; ++i) editor.edit();
  return editor;
}

std::map<std::string, size_t> counts_of(const Diff& diff) {
  std::map<std::string, size_t> counts;
  for (const Pattern& pattern : diff.patterns) counts[pattern.text] = pattern.count;
  return counts;
}

unsigned seeds(unsigned usual) {
  const char* wanted = std::getenv("IRSCOPE_SEEDS");
  return wanted != nullptr ? parse_int(wanted).value_or(usual) : usual;
}

TEST(DiffProperty, AShuffledRenamedCopyHasNoChanges) {
  for (unsigned seed = 1; seed <= seeds(100); ++seed) {
    const Net net = net_for(seed);
    EXPECT_THAT(Compared(named(net, "a").read(), named(net, "b").read(seed)).patterns(), testing::IsEmpty())
        << seed;
  }
}

TEST(DiffProperty, ParallelCopiesOfABlockHaveNoChanges) {
  Net net;
  const int input = net.add("Input");
  std::vector<int> ends(30);
  for (int& end : ends) {
    const int head = net.add("Relu", {input});
    end = net.add("Add", {net.add("Tanh", {head}), net.add("Tanh", {head})});
  }
  net.outputs = {net.add("Sum", ends)};
  for (unsigned seed = 1; seed <= 10; ++seed)
    EXPECT_THAT(Compared(net.read(), net.read(seed)).patterns(), testing::IsEmpty()) << seed;
}

TEST(DiffProperty, RandomEditsAreReportedAsThoseEdits) {
  // On these seeds, the first choice of the greedy matcher is wrong, and only the repair mends it.
  std::set<unsigned> all = {368, 423, 613, 637, 1032, 1256, 1288, 1303, 1724};
  for (unsigned seed = 1; seed <= seeds(200); ++seed) all.insert(seed);
  for (unsigned seed : all) {
    for (const Net& net : {net_for(seed), named(net_for(seed), "op")}) {
      const Editor editor = edited(net, seed, 1 + seed % 5);
      EXPECT_EQ(counts_of(Compared(net.read(), editor.net().read(seed)).diff), editor.expected())
          << seed << net.steps[0].name;
    }
  }
}

TEST(DiffProperty, SwappingTheGraphsMirrorsTheResult) {
  using Sides = std::tuple<std::vector<ir::OpId>, std::vector<ir::OpId>, size_t>;
  for (unsigned seed = 1; seed <= seeds(60); ++seed) {
    const Net before = net_for(seed);
    const Net after = seed % 3 == 0 ? net_for(seed + 4) : edited(before, seed, 12).net();
    const Compared forwards(before.read(), after.read(seed));
    const Compared backwards(after.read(seed), before.read());
    std::set<Sides> ahead;
    std::set<Sides> mirrored;
    for (const Change& change : forwards.diff.changes)
      ahead.emplace(change.before, change.after, change.details.size());
    for (const Change& change : backwards.diff.changes)
      mirrored.emplace(change.after, change.before, change.details.size());
    EXPECT_TRUE(ahead == mirrored) << seed;
  }
}

TEST(DiffProperty, EveryOpIsInExactlyOneChange) {
  for (unsigned seed = 1; seed <= seeds(60); ++seed) {
    const Compared compared(
        net_for(seed).read(),
        (seed % 2 == 0 ? net_for(seed + 1) : edited(net_for(seed), seed, 20).net()).read(seed));
    std::vector<int> before(compared.before.ops().size());
    std::vector<int> after(compared.after.ops().size());
    for (const Change& change : compared.diff.changes) {
      for (ir::OpId op : change.before) ++before[op.index];
      for (ir::OpId op : change.after) ++after[op.index];
    }
    EXPECT_THAT(before, testing::Each(1)) << seed;
    EXPECT_THAT(after, testing::Each(1)) << seed;
  }
}

TEST(DiffProperty, TheSummaryAccountsForEveryOp) {
  for (unsigned seed = 1; seed <= seeds(60); ++seed) {
    const Compared compared(net_for(seed).read(), net_for(seed + 4).read(seed));
    std::map<std::string, int64_t> gained;
    for (const ir::Op& op : compared.before.ops()) --gained[op.type.string()];
    for (const ir::Op& op : compared.after.ops()) ++gained[op.type.string()];
    // Takes back what a line such as "2 Add + Exp" tells.
    const auto discount = [&](std::string_view list, int64_t times) {
      int64_t count = 1;
      for (std::string_view word : split(list, ' ')) {
        const std::string title = without_all(without_all(word, "("), ")");
        if (gained.contains(title)) gained[title] -= times * count;
        count = parse_int(title).value_or(1);
      }
    };
    std::vector<std::pair<std::string, int64_t>> lines;
    for (const Pattern& pattern : compared.diff.patterns) {
      if (!pattern.is_variant && !contains(pattern.text, ": "))
        lines.emplace_back(pattern.text, pattern.count);
    }
    for (std::string_view clause : split(compared.diff.also, ';')) lines.emplace_back(clause, 1);
    for (const auto& [text, count] : lines) {
      const size_t arrow = text.find(" → ");
      discount(text.substr(0, arrow),
               arrow == std::string::npos && contains(text, " added") ? count : -count);
      if (arrow != std::string::npos) discount(text.substr(arrow), count);
    }
    EXPECT_THAT(gained, testing::Each(testing::Pair(testing::_, 0))) << seed;
  }
}

/// The worst fault: two graphs that compute different things, called the same.
TEST(DiffProperty, ARewiredOperandIsNeverMissed) {
  for (unsigned seed = 1; seed <= seeds(200); ++seed) {
    const Net before = named(net_for(seed), "op");
    Net after = before;
    std::mt19937 random(seed);
    Step* step = &after.steps.back();
    while (step->inputs.empty() || step->inputs[0] == 0 || step->type == "Concat")
      step = &after.steps[random() % after.steps.size()];
    step->inputs[0] = 0;
    EXPECT_THAT(Compared(before.read(), after.read(seed)).patterns(),
                testing::ElementsAre("1× " + step->type + ": operand changed"))
        << seed;
    for (Step& step : after.steps) step.name.clear();
    EXPECT_FALSE(Compared(before.read(), after.read(seed)).diff.is_empty()) << seed;
  }
}

}  // namespace
}  // namespace irscope::diff::test
