// Flags that are parsed and have no effect, so that a pasted line works and a misspelt flag is still caught.
#pragma once

#include <deque>
#include <memory>

#include <gclab/core/flags/flag.hpp>

namespace gclab::detail {

/// Nothing reads its flags, so they need no members.
class InertGroup : public FlagGroup {
 public:
  using FlagGroup::FlagGroup;

  template <class T>
  InertGroup& accept(std::initializer_list<std::pair<std::string_view, T>> defaults,
                     std::optional<Dialect> only_in = {}) {
    for (const auto& [name, value] : defaults)
      owned_.push_back(std::make_unique<Flag<T>>(FlagScope{this, only_in}, name, value, ""));
    return *this;
  }
  void accept_spellings(std::initializer_list<std::string_view> syntaxes) {
    for (const std::string_view syntax : syntaxes) spelled_.emplace_back(this, syntax, no_effect_reason());
  }

 private:
  std::vector<std::unique_ptr<FlagBase>> owned_;
  std::deque<FlagSpelling> spelled_;
};

/// Every -XX: flag that a JVM has, by name alone: one that takes a value takes any. It is large, so make it
/// only when needed.
std::unique_ptr<FlagGroup> all_jvm_flags(Dialect dialect);

}  // namespace gclab::detail
