// The flags of one heap: the groups that were added, and the values that a command line gave them.
//
// Invariant: a name belongs to at most one honoured flag, which hides a namesake that has no effect. Only
// groups that have owners may share a name, as a collector and a copy of it do. An argument then sets both.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/flags/flag.hpp>

namespace gclab {

namespace detail {
/// Not a lambda in FlagSet, which would be exported, and then make the built-in group for a plug-in's copy of
/// it.
template <class Group>
std::unique_ptr<FlagGroup> make_group() {
  return std::make_unique<Group>();
}
}  // namespace detail

class GCLAB_API FlagSet {
 public:
  explicit FlagSet(Dialect dialect = Dialect::kJdk8);

  Dialect dialect() const { return dialect_; }

  /// Adds the group unless it is there already. The reference stays valid when the set moves. See
  /// Registry::add_flags() for `owner`.
  template <class Group>
  Group& add(const std::string& owner = {}) {
    return static_cast<Group&>(add(typeid(Group), owner, detail::make_group<Group>));
  }
  /// For a group that nothing will get().
  FlagGroup& adopt(std::unique_ptr<FlagGroup> group);

  /// Throws ConfigError if the group was never added.
  template <class Group>
  Group& get() {
    return static_cast<Group&>(group(typeid(Group)));
  }
  template <class Group>
  const Group& get() const {
    return static_cast<const Group&>(group(typeid(Group)));
  }

  /// Applies HotSpot arguments from left to right; a later call overrides an earlier one. Throws
  /// ConfigError, whose first line is HotSpot's message.
  void parse(std::span<const std::string> arguments);

  /// What parsing warned of, and a note for each flag that has no effect.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// The arguments that those notes are about.
  const std::vector<std::string>& unheeded() const { return unheeded_; }

  /// In the order in which they were added.
  std::vector<const FlagGroup*> groups() const;
  /// The flag that `name` stands for in any dialect, or null.
  const FlagBase* find(std::string_view name) const { return find_flag(name); }

 private:
  FlagGroup& add(const std::type_info& type, const std::string& owner, std::unique_ptr<FlagGroup> (*make)());
  FlagGroup* find_group(const std::type_info& type) const;
  FlagGroup& group(const std::type_info& type) const;
  FlagBase* find_flag(std::string_view name) const;
  FlagBase* find_undeclared(std::string_view name);

  // The first two return why they refuse the argument, or nothing.
  std::string apply(std::string_view argument);
  std::string apply_option(std::string_view argument);
  void note_use(const FlagGroup& group, std::string_view argument);
  void check_limits() const;

  Dialect dialect_;
  std::vector<std::unique_ptr<FlagGroup>> groups_;
  std::vector<const std::type_info*> types_;  ///< In step with those.
  std::unique_ptr<FlagGroup> jvm_flags_;      ///< Made for the first name that no group declares.
  std::vector<std::string> warnings_;
  std::vector<std::string> unheeded_;
};

/// Splits a line of flags at white space. Single or double quotes keep spaces in an argument, and a
/// backslash at the end of a line joins it to the next.
GCLAB_API std::vector<std::string> split_flags(std::string_view line);

}  // namespace gclab
