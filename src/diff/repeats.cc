#include "diff/repeats.h"

#include "base/flat_map.h"
#include "base/hash.h"

namespace irscope::diff {

/// Finds each majority in two sweeps, by Boyer and Moore's vote.
Repeats::Repeats(const Mapping& mapping) : mapping_(mapping) {
  struct Vote {
    uint64_t leader = kNoMajority;
    uint32_t lead = 0;
    uint32_t voters = 0;
    uint32_t support = 0;
  };
  struct Voter {
    uint32_t node;
    uint64_t look;
    uint64_t choice;
  };
  for (Side side : {0, 1}) {
    const Graph& graph = mapping.graph(side);
    std::vector<Voter> voters;
    for (uint32_t node = 0; node < graph.module().ops().size(); ++node) {
      const uint32_t match = mapping.match_of(side, node);
      if (graph[node].kind != Node::Kind::Op || graph[node].is_static ||
          (match != kNone && !mapping.matches()[match].is_pair()))
        continue;
      const uint32_t partner = match != kNone ? mapping.matches()[match].nodes[1 - side][0] : kNone;
      voters.push_back({node, look_of(side, node), look_of(1 - side, partner)});
    }
    FlatMap<uint64_t, Vote> votes;
    const auto each_voter = [&](auto visit) {
      for (const Voter& voter : voters) visit(voter.node, votes[voter.look], voter.choice);
    };
    each_voter([](uint32_t, Vote& vote, uint64_t choice) {
      if (vote.lead == 0) vote.leader = choice;
      vote.lead = vote.leader == choice ? vote.lead + 1 : vote.lead - 1;
      ++vote.voters;
    });
    each_voter([](uint32_t, Vote& vote, uint64_t choice) { vote.support += vote.leader == choice ? 1 : 0; });
    usual_[side].assign(graph.size(), kNoMajority);
    each_voter([&](uint32_t node, const Vote& vote, uint64_t) {
      if (vote.support >= 2 && 3 * vote.support >= 2 * vote.voters) usual_[side][node] = vote.leader;
    });
  }
}

uint64_t Repeats::look_of(Side side, uint32_t node) const {
  if (node == kNone) return kNoPartner;
  const Feature& feature = mapping_.graph(side).features()[node];
  return mix(feature.upstream[1], feature.downstream[1]);
}

bool Repeats::is_odd(Side side, uint32_t node, uint32_t partner) const {
  return usual_[side][node] != kNoMajority && usual_[side][node] != look_of(1 - side, partner);
}

}  // namespace irscope::diff
