#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/classic_words.hpp>
#include <gclab/collectors/hotspot/logs/log_parts.hpp>

namespace gclab::detail {

std::string as_lines(const std::vector<std::string>& rows) {
  std::string text;
  for (const std::string& row : rows) text += row + '\n';
  return text;
}

std::string closing(double seconds) { return fmt::format(", {:.7f} secs]", seconds); }

std::string cpu_times(double user, double system, double real) {
  return fmt::format(" [Times: user={:.2f} sys={:.2f}, real={:.2f} secs] \n", user, system, real);
}

std::vector<CollectionStep> steps_of(const CollectionEvent& collection,
                                     const std::vector<const char*>& idle) {
  std::vector<CollectionStep> steps = collection.steps;
  const double end =
      steps.empty() ? collection.start_seconds : steps.back().start_seconds + steps.back().seconds;
  for (const char* const name : idle) steps.push_back({name, end, 0});
  return steps;
}

std::string ClassicWords::step(const CollectionStep& step) const {
  return fmt::format("{}[{}{}", stamp(step.start_seconds), step.name, closing(step.seconds));
}

std::string ClassicWords::stamp(double seconds) const {
  std::string text;
  if (*flags.print_gc_date_stamps) text += clock.local_date(seconds) + ": ";
  if (*flags.print_gc_time_stamps) text += fmt::format("{:.3f}: ", seconds);
  return text;
}

std::string ClassicWords::because(Cause cause) const {
  return flags.print_gc_cause.request().value_or(!jdk7) ? fmt::format(" ({})", name_of(cause)) : "";
}

std::string ClassicWords::tenuring(const CollectionEvent& collection) const {
  if (!*flags.print_tenuring_distribution || !collection.tenuring || !collection.tenuring_threshold)
    return {};
  return fmt::format("\nDesired survivor size {} bytes, new threshold {} (max {})\n{}",
                     collection.tenuring->desired_survivor_size.count, *collection.tenuring_threshold,
                     collection.tenuring->max_threshold, as_lines(age_rows(*collection.tenuring)));
}

}  // namespace gclab::detail
