#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include <gclab/bench/study/scratch_folder.hpp>

namespace gclab::bench::study {

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "gclab-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error{errno, std::generic_category(), "cannot make " + name};
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gclab::bench::study
