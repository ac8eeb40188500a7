#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <gclab/bench/base/output.hpp>
#include <gclab/bench/study/progress.hpp>

namespace gclab::bench::study {

std::string spell_duration(double seconds) {
  const std::int64_t whole = std::llround(std::ceil(seconds));
  if (whole < 100) return fmt::format("{} s", whole);
  const std::int64_t minutes = (whole + 30) / 60;
  return minutes < 100 ? fmt::format("{} min", minutes)
                       : fmt::format("{} h {:02} min", minutes / 60, minutes % 60);
}

void ProgressBar::show(std::size_t done, std::string_view remark) {
  constexpr std::size_t kWidth = 20;
  std::string text =
      fmt::format("[{:<{}}] {} of {}", std::string(done * kWidth / total_, '#'), kWidth, done, total_);
  if (at_start_ < done && done < total_) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
    const double left =
        spent.count() * static_cast<double>(total_ - done) / static_cast<double>(done - at_start_);
    text += fmt::format(", {} left", spell_duration(left));
  }
  if (!remark.empty()) text += fmt::format("; {}", remark);
  line_.show(text);
  const std::size_t tenths = done * 10 / total_;
  if (std::exchange(tenths_, tenths) != tenths && !line_.is_visible())
    std::fputs((text + '\n').c_str(), stderr);
}

void ProgressBar::warn(std::string_view message) {
  line_.show("");
  complain(message);
}

}  // namespace gclab::bench::study
