#pragma once

// Chrome's JSON trace format: an array of events, bare or as the member "traceEvents".

#include <functional>

#include "formats/profile_builder.h"

namespace irscope::formats::trace {

/// Views of the file's text, empty where the event has no such member. Strings are bare but still escaped.
struct Event {
  std::string_view text;  ///< All of it.
  size_t offset = 0;
  char phase = 0;
  std::string_view name;
  std::string_view category;
  std::string_view pid;
  std::string_view tid;
  std::string_view ts;
  std::string_view dur;
  std::string_view args;
};

/// Looks only at the start.
bool is_trace(std::string_view text);

/// Whether the start of the file, where a writer shows who it is, has one of these.
bool starts_with_any_sign(const Source& source, std::initializer_list<std::string_view> signs);

/// Visits the events of the builder's source in the file's order, up to the first fault, which it reports.
/// `other` is given the members beside "traceEvents".
void each_event(ProfileBuilder& builder, const std::function<void(const Event&)>& visit,
                const std::function<void(std::string_view key, std::string_view value)>& other = {});

}  // namespace irscope::formats::trace
