#include "ashlar/io/mpi_io_name.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "ashlar/core/error.hpp"
#include "ashlar/io/checksum.hpp"

namespace ashlar::detail {
namespace {

// These leave room for the suffixes that Open MPI adds, and for a folder under /proc.
constexpr std::size_t longest_mpi_path = 200;
constexpr std::size_t longest_mpi_filename = 170;
constexpr const char* own_descriptors = "/proc/self/fd";

bool suits_mpi_io(const std::string& text, std::size_t longest) {
  return text.size() <= longest && text.find(':') == text.npos;
}

// `path`, or that of a link beside it.
std::filesystem::path with_plain_filename(std::filesystem::path path) {
  if (suits_mpi_io(path.filename(), longest_mpi_filename)) return path;
  Digest digest;
  digest.add(path.filename().native());
  return path.replace_filename(cat(".ashlar-", digest.sum()));
}

void require_plain_or_proc(const std::filesystem::path& path) {
  require(suits_mpi_io(path, longest_mpi_path) || access(own_descriptors, X_OK) == 0, "on a system without ",
          own_descriptors, ", MPI-IO needs a path of at most ", longest_mpi_path, " bytes with no colon");
}

}  // namespace

MpiIoName::MpiIoName(const std::filesystem::path& path, bool maker) : name_(with_plain_filename(path)) {
  require_plain_or_proc(name_);
  if (maker && name_ != path) {
    link_ = name_;
    unlink(link_.c_str());  // A killed run may have left it.
    const int cause = symlink(path.filename().c_str(), link_.c_str()) == 0 ? 0 : errno;
    require(
        cause == 0, "MPI-IO needs a name of at most ", longest_mpi_filename,
        " bytes with no colon, and a link by such a name failed: ", std::generic_category().message(cause));
  }
  if (suits_mpi_io(name_, longest_mpi_path)) return;
  folder_ = open(name_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder_ < 0) {
    const int cause = errno;
    if (!link_.empty()) unlink(link_.c_str());
    throw Error(cat("opening its folder: ", std::generic_category().message(cause)));
  }
  name_ = cat(own_descriptors, '/', folder_, '/', name_.filename().native());
}

MpiIoName::~MpiIoName() {
  if (!link_.empty()) unlink(link_.c_str());
  if (folder_ >= 0) close(folder_);
}

void MpiIoName::require_possible(const std::filesystem::path& path, const std::filesystem::path& folder) {
  require_plain_or_proc(with_plain_filename(path));
  if (with_plain_filename(path) == path) return;
  // The trial's link must not be that of a job which is writing the file.
  const MpiIoName trial(folder / cat("trial:", getpid()), /*maker=*/true);
}

}  // namespace ashlar::detail
