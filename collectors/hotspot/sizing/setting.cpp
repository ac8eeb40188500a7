#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/setting.hpp>

namespace gclab::sizing {

std::string spell(Size size) {
  std::string suffix;
  for (const char larger : {'k', 'm', 'g', 't'}) {
    if (size == 0 || size % kKiB != 0) break;
    size /= kKiB;
    suffix.assign(1, larger);
  }
  return fmt::format("{}{}", size, suffix);
}

Setting::Setting(Size value, std::string reason) : value_{value}, reason_{std::move(reason)} {}

Setting::Setting(const FlagBase& flag, Size value, bool given)
    : value_{value},
      origin_{given ? FlagOrigin::kGiven : FlagOrigin::kDefault},
      reason_{fmt::format("{} {}", name_of(origin_), flag.name())} {}

void Setting::derive(Size value, std::string_view reason) {
  set(value, reason);
  origin_ = FlagOrigin::kDerived;
}

void Setting::set(Size value, std::string_view reason) {
  value_ = value;
  reason_ = reason;
}

void Setting::raise_to(Size floor, std::string_view what) {
  if (value_ < floor) adjust(floor, "raised to", what);
}

void Setting::cap_at(Size ceiling, std::string_view what) {
  if (value_ > ceiling) adjust(ceiling, "cut to", what);
}

void Setting::round_up(Size grain) { adjust(up(value_, grain), "rounded up to", spell(grain)); }

void Setting::round_down(Size grain) { adjust(down(value_, grain), "rounded down to", spell(grain)); }

void Setting::adjust(Size value, std::string_view how, std::string_view what) {
  if (value != value_) set(value, fmt::format("{}, {} {}", reason_, how, what));
}

}  // namespace gclab::sizing
