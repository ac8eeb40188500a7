// A flag is one line in a group, and that line is all there is: parsing, listings and the manual walk the
// groups.
//
//   struct TlabFlags : FlagGroup {
//     TlabFlags() : FlagGroup{"Allocation buffers"} {}
//     Flag<bool> use_tlab{this, "UseTLAB", true, "Give each thread a buffer to allocate in"};
//     Flag<unsigned> weight{this, "Weight", 10, between(0, 100), "Share of the newest sample"};
//   };
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab {

/// Whose flags, sizing rules and logs apply.
enum class Dialect { kJdk8, kJdk7 };

/// Where a value came from. A flag given with its default value still counts as given.
enum class FlagOrigin { kDefault, kGiven, kDerived };

GCLAB_API std::string_view name_of(Dialect dialect);
GCLAB_API std::string_view name_of(FlagOrigin origin);

/// The values that a flag may be given.
struct FlagLimits {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices{};
};

FlagLimits between(auto low, auto high) { return {static_cast<double>(low), static_cast<double>(high), {}}; }
FlagLimits at_least(auto low) { return {.low = static_cast<double>(low)}; }
GCLAB_API FlagLimits one_of(std::vector<std::string> choices);

class FlagBase;
class FlagSpelling;

/// Flags that belong together. Its members enrol themselves, so a group never moves.
class GCLAB_API FlagGroup {
 public:
  /// A group with a `no_effect_reason` is parsed and checked but not honoured: using it earns a note.
  explicit FlagGroup(std::string title, std::string no_effect_reason = {});
  FlagGroup(const FlagGroup&) = delete;
  FlagGroup& operator=(const FlagGroup&) = delete;
  virtual ~FlagGroup();

  const std::string& title() const { return title_; }
  bool honoured() const { return no_effect_reason_.empty(); }
  const std::string& no_effect_reason() const { return no_effect_reason_; }
  /// The collectors or generations that alone heed it. Empty if it belongs to none in particular.
  const std::vector<std::string>& owners() const { return owners_; }
  const std::vector<FlagBase*>& flags() const { return flags_; }
  const std::vector<const FlagSpelling*>& spellings() const { return spellings_; }

 private:
  friend class FlagBase;
  friend class FlagSet;
  friend class FlagSpelling;
  friend class Registry;

  std::string title_;
  std::string no_effect_reason_;
  std::vector<std::string> owners_;
  std::vector<FlagBase*> flags_;
  std::vector<const FlagSpelling*> spellings_;
};

/// A declaration's first argument: `this`, or `{this, Dialect::kJdk7}` for a flag of one dialect.
struct FlagScope {
  FlagScope(FlagGroup* owner, std::optional<Dialect> dialect = {}, bool needs_unlocking = false)
      : group{owner}, only_in{dialect}, experimental{needs_unlocking} {}
  bool exists_in(Dialect dialect) const { return only_in.value_or(dialect) == dialect; }

  FlagGroup* group;
  std::optional<Dialect> only_in;
  bool experimental;  ///< Needs -XX:+UnlockExperimentalVMOptions.
};

/// A flag of any type, as text.
class GCLAB_API FlagBase {
 public:
  FlagBase(const FlagBase&) = delete;
  FlagBase& operator=(const FlagBase&) = delete;
  virtual ~FlagBase();

  const std::string& name() const { return name_; }
  const std::string& help() const { return help_; }
  const FlagScope& scope() const { return scope_; }
  FlagOrigin origin() const { return origin_; }
  bool given() const { return origin_ == FlagOrigin::kGiven; }
  /// The last argument that set it, such as "-Xmn8m", or nothing.
  const std::string& argument() const { return argument_; }
  bool is_boolean() const { return type() == "bool"; }

  /// "bool", "uint", "uint64", "int64", "double", "size" or "string".
  virtual std::string_view type() const = 0;
  virtual std::string default_text() const = 0;
  virtual std::string value_text() const = 0;
  /// Such as "between 0 and 100". Empty if any value of the type will do.
  std::string limits_text() const;

  /// Gives the flag the value that `text` spells, or returns false if it spells none.
  virtual bool give_text(std::string_view text) = 0;
  virtual bool within_limits() const = 0;

 protected:
  FlagBase(FlagScope scope, std::string_view name, FlagLimits limits, std::string_view help);
  const FlagLimits& limits() const { return limits_; }
  void set_origin(FlagOrigin origin) {
    origin_ = origin;
    if (given()) argument_.clear();
  }

 private:
  friend class FlagSet;

  FlagScope scope_;
  std::string name_;
  std::string help_;
  FlagLimits limits_;
  FlagOrigin origin_ = FlagOrigin::kDefault;
  std::string argument_;
};

/// `T` is bool, unsigned, std::uint64_t, std::int64_t, double, Bytes or std::string.
template <class T>
class GCLAB_API Flag final : public FlagBase {
 public:
  Flag(FlagScope scope, std::string_view name, T default_value, std::string_view help);
  Flag(FlagScope scope, std::string_view name, T default_value, FlagLimits limits, std::string_view help);

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }
  const T& default_value() const { return default_; }
  /// What the command line asked for, even if a rule has since derived something else.
  const std::optional<T>& request() const { return request_; }

  /// Sets the value as the command line does.
  void give(T value);
  /// Sets the value as a rule does. The flag no longer counts as given.
  void derive(T value);

  std::string_view type() const override;
  std::string default_text() const override;
  std::string value_text() const override;
  bool give_text(std::string_view text) override;
  bool within_limits() const override;

 private:
  T default_;
  T value_;
  std::optional<T> request_;
};

extern template class Flag<bool>;
extern template class Flag<unsigned>;
extern template class Flag<std::uint64_t>;
extern template class Flag<std::int64_t>;
extern template class Flag<double>;
extern template class Flag<Bytes>;
extern template class Flag<std::string>;

/// An argument outside the -XX: grammar that sets a group's flags, such as "-verbose:gc" or "-Xmx<size>".
class GCLAB_API FlagSpelling {
 public:
  struct Use {
    std::string_view argument;
    std::string_view value;  ///< What stands in the place of "<...>".
    Dialect dialect;
    std::vector<std::string>& notes;  ///< For the parts of the value that have no effect.
  };
  /// Throws ConfigError to refuse the argument.
  using Action = std::function<void(const Use&)>;

  /// Listings leave out a spelling that has no `help`.
  FlagSpelling(FlagScope scope, std::string_view syntax, std::string_view help, Action action = {});
  FlagSpelling(const FlagSpelling&) = delete;
  FlagSpelling& operator=(const FlagSpelling&) = delete;
  ~FlagSpelling();

  const FlagScope& scope() const { return scope_; }
  const std::string& syntax() const { return syntax_; }
  const std::string& help() const { return help_; }

 private:
  friend class FlagSet;

  /// Acts on `argument` and returns true, if it is spelled this way.
  bool apply(std::string_view argument, Dialect dialect, std::vector<std::string>& notes) const;

  FlagScope scope_;
  std::string syntax_;
  std::string help_;
  Action action_;
};

/// Reads HotSpot's number: decimal digits and at most one of the suffixes k, m, g and t, within 64 bits.
GCLAB_API std::optional<std::uint64_t> parse_flag_number(std::string_view text);

}  // namespace gclab
