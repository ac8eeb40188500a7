// A file of options is read in one of the three syntaxes. What comes out must expand to itself.
#include <gclab/core/flags/options_files.hpp>

#include "fuzz/support.hpp"
#include "fuzz/targets.hpp"

namespace gclab::fuzz {

bool try_options(std::string_view input) {
  constexpr std::array kNamings{"@", "-XX:VMOptionsFile=", "-XX:Flags="};
  if (input.empty() || may_name_options_file(input)) return false;
  const MemoryFile file{input.substr(1)};
  const std::string naming = kNamings.at(static_cast<unsigned char>(input[0]) % kNamings.size());
  std::vector<std::string> options;
  if (!is_accepted([&] { options = detail::expand_options(std::array{naming + file.path()}); })) return false;
  GCLAB_CHECK(detail::expand_options(options) == options, "the options change if they are expanded again");
  return true;
}

}  // namespace gclab::fuzz
