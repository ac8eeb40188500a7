#include <sstream>

#include <gclab/core/flags/jvm_flags.hpp>

namespace gclab::detail {
namespace {

#include <gclab/core/flags/jvm_flag_names.inc>

class JvmFlags final : public FlagGroup {
 public:
  explicit JvmFlags(Dialect dialect)
      : FlagGroup{"Other JVM flags", "gclab knows this JVM flag by name only"} {
    declare(kInBoth);
    declare(dialect == Dialect::kJdk7 ? kInJdk7Only : kInJdk8Only);
  }

 private:
  void declare(std::string_view list) {
    std::istringstream words{std::string{list}};
    for (std::string word; words >> word;) {
      if (word.starts_with('+')) {
        owned_.push_back(std::make_unique<Flag<bool>>(this, word.substr(1), false, ""));
      } else {
        owned_.push_back(std::make_unique<Flag<std::string>>(this, word.substr(0, word.size() - 1), "", ""));
      }
    }
  }

  std::vector<std::unique_ptr<FlagBase>> owned_;
};

}  // namespace

std::unique_ptr<FlagGroup> all_jvm_flags(Dialect dialect) { return std::make_unique<JvmFlags>(dialect); }

}  // namespace gclab::detail
