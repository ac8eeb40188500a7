#include <sstream>

#include <gclab/core/flags/inert_group.hpp>

namespace gclab::detail {
namespace {

#include <gclab/core/flags/jvm_flag_names.inc>
#include <gclab/core/flags/later_flag_names.inc>
#include <gclab/core/flags/unlisted_flag_names.inc>

}  // namespace

std::unique_ptr<FlagGroup> all_jvm_flags(Dialect dialect) {
  auto group = std::make_unique<InertGroup>("Other JVM flags", "gclab knows this JVM flag by name only");
  std::stringstream words;
  words << kInBoth << ' ' << (dialect == Dialect::kJdk7 ? kInJdk7Only : kInJdk8Only);
  if (dialect == Dialect::kJdk8) words << kInLaterJdks << kUnlistedInJdk8 << kInOtherBuilds;
  for (std::string word; words >> word;) {
    word.starts_with('+') ? group->accept<bool>({{word.substr(1), false}})
                          : group->accept<std::string>({{word.substr(0, word.size() - 1), ""}});
  }
  return group;
}

}  // namespace gclab::detail
