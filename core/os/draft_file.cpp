#include <cerrno>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gclab/core/os/draft_file.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::detail {

DraftFile::DraftFile(std::string target)
    : name_{std::move(target)}, target_{std::filesystem::absolute(name_)} {
  struct stat earlier {};
  const bool exists = stat(target_.c_str(), &earlier) == 0;
  require(exists || errno == ENOENT);
  if (exists && !S_ISREG(earlier.st_mode)) fail(S_ISDIR(earlier.st_mode) ? EISDIR : ENOTSUP);
  require(!exists || access(target_.c_str(), W_OK) == 0);
  if (leads_to_a_descriptor(target_)) fail(ENOTSUP);
  while (is_symlink(target_)) target_ = target_.parent_path() / read_symlink(target_);

  // Machines of a cluster share folders, so the process's number would not make the name unique.
  std::random_device random;
  draft_ = target_.parent_path() / fmt::format(".gclab-{:08x}{:08x}.tmp", random(), random());
  descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  require(descriptor_ >= 0);
  if (exists) fchmod(descriptor_, earlier.st_mode & ACCESSPERMS);
  if (is_writable(descriptor_)) return;
  const int cause = errno;
  discard();
  fail(cause);
}

DraftFile::~DraftFile() { discard(); }

void DraftFile::discard() const {
  close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void DraftFile::write(std::string_view bytes, std::size_t offset) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t more =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    require(more >= 0 || errno == EINTR);
    if (more > 0) done += more;
  }
}

void DraftFile::publish() {
  // A network file system may report a full disk no sooner than this.
  require(fdatasync(descriptor_) == 0 || errno == EINVAL);
  require(rename(draft_.c_str(), target_.c_str()) == 0);
  draft_.clear();
  held_.reset();
}

void DraftFile::require(bool succeeded) const {
  if (!succeeded) fail(errno);
}

void DraftFile::fail(int cause) const {
  throw std::system_error{cause, std::generic_category(), "cannot write " + name_};
}

}  // namespace gclab::detail
