#pragma once

// The graph as a picture sees it: a tree of parts, and wires that run from the part that produces a value
// straight to the part that uses it, whatever region borders, calls and tuples lie between. Each step below
// changes the outline in one way, and they run in this order.

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "ir/module.h"
#include "scene/scene.h"

namespace irscope::scene {

struct Part {
  enum class Kind : uint8_t {
    Root,
    Op,      ///< One instance of an op: a function's ops have one for each call.
    Value,   ///< A value that no op makes: an input, a weight, a literal, a missing one.
    Output,  ///< An output of the graph that no op stands for.
    Yield,   ///< Passes on what a block yields but does not produce, where no op does.
    Stub,    ///< Stands for what was cut away.
    Region,  ///< One of several regions or blocks of an op.
    Scope,
    Repeat,  ///< A run of repeated structure, or one copy in it.
    Stretch,
    Rewrite,   ///< In a diff: the ops of one fusion, split or rewrite, old and new.
    Lane,      ///< The ops of one stream.
    Phase,     ///< The forward pass, the backward pass or the optimiser of a training step.
    Gathered,  ///< Many inputs, outputs or unconnected ops. While it is closed, rows stand for its wires.
  };

  Kind kind = Kind::Op;
  uint32_t parent = 0;
  uint32_t order = 0;  ///< Its position among its siblings, in program order.
  uint32_t key = 0;    ///< See `name_frames`.
  const ir::Module* module = nullptr;
  const ir::Op* op = nullptr;
  const ir::Value* value = nullptr;
  std::string title;       ///< Empty if the op or the value gives the title.
  std::string_view scope;  ///< The path that the frames around it spell out already.
  bool is_frame = false;
  bool is_open = true;
  bool is_loop = false;    ///< A function whose only recursion is a tail call, or such a call.
  bool is_folded = false;  ///< Shown as a row in its users.
  bool is_cut = false;
  Mark mark = Mark::None;
  Tint tint;
  uint32_t like = kNone;             ///< For the frame of an instance, its index in `Outline::likes`.
  uint32_t copies = 1;               ///< How many like parts or changes it is drawn for.
  const ir::Op* target = nullptr;    ///< For a stub, an op that it stands for.
  std::vector<std::string> changes;  ///< Extra rows: what changed in a diff, or what an overlay says.

  bool is_shown() const { return !is_folded && !is_cut; }
  ir::OpKind op_kind() const { return op != nullptr ? op->kind : ir::OpKind::Unknown; }
  /// Whether it is an input, an output or the like, which stays outside the frames that group ops.
  bool is_terminal() const;
};

struct Wire {
  uint32_t from = 0;
  uint32_t port = 0;  ///< Which of its results.
  uint32_t to = 0;
  uint32_t slot = kNone;     ///< Which of its operands; none for a control edge.
  uint32_t element = kNone;  ///< Its index in the tuple that fills the slot, if one does.
  /// An index into `wire_notes`: a control edge's label, or a mark under a value's.
  uint32_t note = kNone;
  const ir::Value* value = nullptr;  ///< The value as it is produced.
  const ir::Value* used = nullptr;   ///< The value as the user refers to it.
  const ir::Type* type = nullptr;
  bool is_back = false;
  Mark mark = Mark::None;
  bool is_unseen = false;  ///< It only ties a folded op to the box that stands for it, and gets no row.

  bool is_control() const { return slot == kNone; }
};

/// Frames that follow one another and have the same ops, wiring, shapes and dtypes. One is drawn for all.
struct LikeLayers {
  /// The parts of each instance, its frame first. Those at the same position are twins.
  std::vector<std::vector<uint32_t>> instances;
  size_t shown = 0;
};

struct Outline {
  std::vector<Part> parts;  ///< The root is the first.
  std::vector<Wire> wires;
  std::vector<std::string> notes;   ///< For the caption: what the picture shows and leaves out.
  bool is_diff = false;             ///< In a diff, only what changed has a colour.
  std::vector<std::string> errors;  ///< Why the graph is partial, if it is.

  const ir::Module* earlier = nullptr;  ///< The earlier graph, in a diff that shows its ops.
  std::vector<LegendEntry> legend;
  std::vector<std::string> attrs;  ///< See Options.
  std::vector<std::string> wire_notes;
  std::vector<LikeLayers> likes;  ///< Outer ones come first.
  /// It holds the scopes that were made from the names of weights.
  std::shared_ptr<const std::deque<std::string>> made_scopes;
  bool has_lanes = false;  ///< If set, every box is in a lane, and there is no other frame.

  /// Returns the value's id, and whether it belongs to the earlier graph.
  std::pair<uint32_t, bool> id_of(const ir::Value* value) const;
  uint32_t add(Part part);
  /// The parts that are shown, by parent, in order.
  Buckets<> children() const;
  Buckets<> wires_into() const;
  Buckets<> wires_out_of() const;
  /// Whether the part is in a Gathered frame, or in one that is closed.
  bool is_gathered(uint32_t part) const { return parts[parts[part].parent].kind == Part::Kind::Gathered; }
  bool is_set_aside(uint32_t part) const { return is_gathered(part) && !parts[parts[part].parent].is_open; }
  /// Whether a part with these wires has users, and each can show it as a row.
  bool has_room_in_users(std::span<const uint32_t> wires_out) const;
  /// The frame and the shown parts in it, each after the frame around it.
  static std::vector<uint32_t> subtree(const Buckets<>& children, uint32_t frame);
  /// How many boxes there are with all frames open.
  size_t box_count() const;
};

/// A picture of up to this many boxes is easy to take in, so it is neither grouped further nor closed.
inline constexpr size_t kReadableBoxes = 64;

/// Gives the inferred types of a module's values. It is called only when they are needed, and may be empty.
using TypeSource = std::function<std::span<const ir::Type* const>()>;

/// Instantiates the main graph, or `function`, with every call inlined.
Outline unfold(const ir::Module& module, ir::FunctionId function = {});

/// Folds weights and constants into their users.
void fold_constants(Outline& outline);

/// Cuts away all but the chosen ops, leaving stubs. Throws Error if none is left.
void cut_out(Outline& outline, const Cutout& cutout);

/// In a graph with many inputs, folds those that are parameters into their users. Gathers the other inputs,
/// the outputs and the unconnected ops into frames, where there are many.
void gather_ends(Outline& outline);

/// Folds chains that only compute on weights, constants and shapes into their users.
void fold_chains(Outline& outline);

/// Replaces each pair of a quantise and a dequantise op by a mark on the wires that leave it.
void mark_quantised(Outline& outline);

/// Puts the forward pass, the backward pass and the optimiser of a training step into frames.
void group_phases(Outline& outline);

/// Puts ops into frames by their name scopes. A large graph without any gets them from its weights' names.
void group_scopes(Outline& outline);

/// Where a frame is still crowded, puts repeated structure into frames, and then long stretches.
void group_repeats(Outline& outline);

/// Finds the like layers among the frames, and notes on a layer that is unlike its siblings what differs.
void find_likes(Outline& outline, const TypeSource& types);

/// Replaces the steps from `gather_ends` on: puts every op into the lane of its stream, and joins each
/// event's two ops. Throws Error if no op has a stream.
void group_streams(Outline& outline);

void open_frames(Outline& outline, const Expand& expand);

/// Runs all the steps above, as the options ask. `prepare` may mark parts before they are folded and grouped.
Outline outline_graph(const ir::Module& module, const Options& options,
                      const std::function<void(Outline&)>& prepare = {}, const TypeSource& types = {});

/// Does the same for `draw_diff`.
Outline outline_diff(const ir::Module& before, const ir::Module& after, const diff::Diff& diff,
                     size_t context, bool group = true);

/// Cuts away all instances of like layers but the one that is shown, which takes over their outer wires. This
/// is the last step before `compose`, since frames can no longer be opened after it.
void fold_likes(Outline& outline);

/// Gives each shown part a shape and each wire a line or a row, and lays them out.
Picture compose(const Outline& outline, const Options& options);

}  // namespace irscope::scene
