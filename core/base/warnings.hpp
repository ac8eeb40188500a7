// What a heap has to tell its user: flags without effect, and what the machine did not give.
#pragma once

#include <algorithm>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace gclab {

/// The warnings that a program may act on, since their words may change. Results hold these: never respell
/// one.
namespace warning_code {
inline constexpr const char* kBasePages = "base_pages";
inline constexpr const char* kNotPinned = "not_pinned";
inline constexpr const char* kNotPlaced = "not_placed";
inline constexpr const char* kOtherMachine = "other_machine";  ///< So memory is not placed either.
inline constexpr const char* kFewerWorkers = "fewer_workers";
}  // namespace warning_code

/// Any thread may use it.
class Warnings {
 public:
  explicit Warnings(std::vector<std::string> first) : all_{std::move(first)} {}

  /// A warning that is there already is not repeated.
  void add(std::string warning, const char* code = nullptr) {
    const std::scoped_lock lock{mutex_};
    if (code != nullptr) codes_.insert(code);
    if (std::ranges::find(all_, warning) == all_.end()) all_.push_back(std::move(warning));
  }

  std::vector<std::string> all() const {
    const std::scoped_lock lock{mutex_};
    return all_;
  }

  std::set<std::string> codes() const {
    const std::scoped_lock lock{mutex_};
    return codes_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> all_;
  std::set<std::string> codes_;
};

}  // namespace gclab
