#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include <gclab/bench/base/open_file.hpp>
#include <gclab/bench/recording/playback/recording.hpp>
#include <gclab/bench/run/run_result.hpp>

namespace gclab::bench::recording {

Recording::Recording(std::string path, const std::filesystem::path& folder)
    : path_{std::move(path)}, contents_{read_contents(path_)}, spool_{open_nameless(folder)} {
  const auto fail = [&](int cause) {
    throw std::system_error{cause, std::generic_category(),
                            fmt::format("cannot unpack the {} of {} into {}, which TMPDIR can change",
                                        rounded_size(contents_.script_size), path_, folder.string())};
  };
  if (!spool_) fail(errno);
  // Some file systems state no size.
  const std::filesystem::space_info space = std::filesystem::space(folder);
  if (space.capacity > 0 && space.available < contents_.script_size.count) fail(ENOSPC);

  for (BlockReader file{path_}; file.next() && file.kind() == BlockKind::kScript;) {
    const std::string_view script = file.content();
    blocks_.push_back({file.offset(), ftello(spool_.get()), script.size() / sizeof(Word)});
    if (std::fwrite(script.data(), 1, script.size(), spool_.get()) != script.size()) fail(errno);
  }
}

ScriptDecoder Recording::read(std::size_t block, std::vector<Word>& buffer) const {
  const auto [offset, spooled_at, words] = blocks_[block];
  buffer.resize(std::max(buffer.size(), words + ScriptDecoder::kPadding));
  std::fill_n(&buffer[words], ScriptDecoder::kPadding, 0);
  const std::size_t size = words * sizeof(Word);
  if (pread(fileno(spool_.get()), buffer.data(), size, spooled_at) != static_cast<ssize_t>(size))
    throw std::system_error{EIO, std::generic_category(), "cannot read back the script of " + path_};
  return ScriptDecoder{{buffer.data(), words}};
}

}  // namespace gclab::bench::recording
