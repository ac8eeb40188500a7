// A number that the sizing rules work on, which remembers what last decided it.
#pragma once

#include <string>
#include <string_view>

#include <gclab/core/flags/flag.hpp>

namespace gclab::sizing {

/// Signed and twice as wide as a flag, so that no sum, product or difference in a rule wraps round.
using Size = __int128_t;

inline constexpr Size kKiB = 1024;
inline constexpr Size kMiB = 1024 * kKiB;
inline constexpr Size kGiB = 1024 * kMiB;

constexpr Size down(Size size, Size grain) { return size / grain * grain; }
constexpr Size up(Size size, Size grain) { return down(size + grain - 1, grain); }
/// Rounds down, but never to nothing.
constexpr Size whole_grains(Size size, Size grain) { return size < grain ? grain : down(size, grain); }

/// As a flag would spell it, such as "512m".
GCLAB_API std::string spell(Size size);

/// What the command line said, or else the default: never what an earlier sizing derived.
template <class T>
T stated(const Flag<T>& flag) {
  return flag.request().value_or(flag.default_value());
}

/// Leaves the flag alone if it has the value already, so that it still counts as given or default.
template <class T>
void publish(Flag<T>& flag, Size value) {
  if (*flag != static_cast<T>(value)) flag.derive(static_cast<T>(value));
}
inline void publish(Flag<Bytes>& flag, Size value) {
  if (value != 0 && flag->count != value) flag.derive({static_cast<std::size_t>(value)});
}

class GCLAB_API Setting {
 public:
  Setting() = default;
  Setting(Size value, std::string reason);
  explicit Setting(const Flag<Bytes>& flag) : Setting{flag, stated(flag).count, flag.request().has_value()} {}
  template <class T>
  explicit Setting(const Flag<T>& flag) : Setting{flag, stated(flag), flag.request().has_value()} {}

  Size operator*() const { return value_; }
  const std::string& reason() const { return reason_; }
  bool is_default() const { return origin_ == FlagOrigin::kDefault; }
  bool given() const { return origin_ == FlagOrigin::kGiven; }

  /// The only change after which a setting stops counting as given or default.
  void derive(Size value, std::string_view reason);

  void set(Size value, std::string_view reason);
  void raise_to(Size floor, std::string_view what);
  void cap_at(Size ceiling, std::string_view what);
  void round_up(Size grain);
  void round_down(Size grain);

 private:
  Setting(const FlagBase& flag, Size value, bool given);
  void adjust(Size value, std::string_view how, std::string_view what);

  Size value_ = 0;
  FlagOrigin origin_ = FlagOrigin::kDerived;
  std::string reason_;
};

}  // namespace gclab::sizing
