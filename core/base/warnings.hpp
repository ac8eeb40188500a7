// What a heap has to tell its user: flags without effect, and what the machine did not give.
#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

namespace gclab {

/// Any thread may use it.
class Warnings {
 public:
  explicit Warnings(std::vector<std::string> first) : all_{std::move(first)} {}

  /// A warning that is there already is not repeated.
  void add(std::string warning) {
    const std::scoped_lock lock{mutex_};
    if (std::ranges::find(all_, warning) == all_.end()) all_.push_back(std::move(warning));
  }

  std::vector<std::string> all() const {
    const std::scoped_lock lock{mutex_};
    return all_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> all_;
};

}  // namespace gclab
