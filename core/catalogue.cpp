#include <fmt/format.h>

#include <gclab/core/catalogue.hpp>
#include <gclab/core/detail/nearest_word.hpp>
#include <gclab/core/errors.hpp>

namespace gclab {

void Catalogue::add(Entry entry) {
  for (const Entry& known : entries_) {
    if (known.flag == entry.flag && detail::equal_ignoring_case(known.name, entry.name))
      throw ConfigError{fmt::format("there is already a {} named \"{}\"", entry.flag, entry.name)};
  }
  entries_.push_back(std::move(entry));
}

const Catalogue::Entry& Catalogue::find(std::string_view flag, std::string_view name) const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    if (entry.flag != flag) continue;
    if (detail::equal_ignoring_case(entry.name, name)) return entry;
    names.push_back(entry.name);
  }
  const std::optional<std::string> nearest = detail::nearest_word(name, names);
  throw ConfigError{fmt::format(R"(there is no {} "{}"; {}choose from {})", flag, name,
                                nearest ? fmt::format(R"(did you mean "{}"? Or )", *nearest) : "",
                                fmt::join(names, ", "))};
}

}  // namespace gclab
