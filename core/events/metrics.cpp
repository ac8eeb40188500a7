#include <algorithm>

#include <fmt/format.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/events/metrics.hpp>

namespace gclab {
namespace {

void check_metric(std::string_view name, std::string_view unit) {
  if (name.empty() || name.size() > 64 || name.front() < 'a' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos) {
    throw ConfigError{fmt::format(
        R"(metric "{}": a name is up to 64 small letters, digits and underscores, a letter first)", name)};
  }
  if (unit.empty() || unit.size() > 32 ||
      std::ranges::any_of(unit, [](char letter) { return letter < ' ' || letter > '~'; }))
    throw ConfigError{fmt::format(R"(metric "{}": a unit is 1 to 32 printable ASCII characters)", name)};
}

}  // namespace

void Counter::add(std::uint64_t amount) {
  static std::atomic<std::size_t> threads{0};
  static thread_local const std::size_t kThread = threads.fetch_add(1, std::memory_order_relaxed);
  shards_[kThread % shards_.size()].sum.fetch_add(amount, std::memory_order_relaxed);
}

std::uint64_t Counter::total() const {
  std::uint64_t sum = 0;
  for (const Shard& shard : shards_) sum += shard.sum.load(std::memory_order_relaxed);
  return sum;
}

template <class Figure>
Figure& Metrics::declare(std::string_view name, std::string_view unit) {
  check_metric(name, unit);
  const std::scoped_lock lock{mutex_};
  if (std::ranges::find(declared_, name, &Declared::name) != declared_.end())
    throw ConfigError{fmt::format(R"(metric "{}" is declared twice; declare it once and share it)", name)};
  Declared& declared = declared_.emplace_back();
  declared.name = name;
  declared.unit = unit;
  return declared.figure.emplace<Figure>();
}

Counter& Metrics::counter(std::string_view name, std::string_view unit) {
  return declare<Counter>(name, unit);
}

Timer& Metrics::timer(std::string_view name) { return declare<Timer>(name, "seconds"); }

std::vector<Metric> Metrics::read() const {
  const std::scoped_lock lock{mutex_};
  std::vector<Metric> metrics;
  for (const auto& [name, unit, figure] : declared_) {
    const Timer* const timer = std::get_if<Timer>(&figure);
    metrics.push_back(
        {name, unit,
         timer != nullptr ? timer->seconds() : static_cast<double>(std::get<Counter>(figure).total())});
  }
  return metrics;
}

}  // namespace gclab
