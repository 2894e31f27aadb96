#include "ashlar/io/header_tree.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <optional>

#include "ashlar/core/version.hpp"

namespace ashlar {
namespace detail {
namespace {

// Ashlar's files have checksums of their structure, so damage to one gives an Error here, and never false.
bool has_header(hid_t file) {
  if (!h5::exists(file, "ashlar")) return false;
  const htri_t found = H5Aexists_by_name(file, "ashlar", "format_version", H5P_DEFAULT);
  h5::check(found, "H5Aexists");
  return found > 0;
}

void add_domain(hid_t group, const Geometry& geom) {
  h5::attribute(group, "domain_lo", h5::list(geom.domain().lo()));
  h5::attribute(group, "domain_hi", h5::list(geom.domain().hi()));
}

Box domain_in(hid_t group) {
  return {h5::read_triple<IntVect>(group, "domain_lo"), h5::read_triple<IntVect>(group, "domain_hi")};
}

void write_text(hid_t group, const char* dataset, const std::string& text) {
  h5::write_dataset(group, dataset, h5::text_type(text, H5T_CSET_UTF8), {}, text.c_str());
}

}  // namespace

void write_lines(hid_t group, const char* dataset, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += name + '\n';
  write_text(group, dataset, text);
}

std::vector<std::string> read_lines(hid_t group, const char* dataset) {
  std::istringstream text(h5::read_text(group, dataset));
  require(text.str().empty() || text.str().ends_with('\n'), "its list of ", dataset, " is cut short");
  std::vector<std::string> names;
  for (std::string name; std::getline(text, name);) names.push_back(name);
  return names;
}

void add_header(hid_t file, const FileHeader& header, const StoredLevels& levels, int version) {
  const Geometry& geom = header.geom;
  const h5::Handle own = h5::group(file, "ashlar");
  h5::attribute(own, "format_version", version);
  h5::attribute(own, "version", ashlar_version);
  h5::attribute(own, "step", header.step);
  h5::attribute(own, "time", header.time);
  add_domain(own, geom);
  h5::attribute(own, "lo", h5::list(geom.lo()));
  h5::attribute(own, "hi", h5::list(geom.hi()));
  h5::attribute(own, "periodic", h5::list(min(Periodicity(geom).period(), 1)));
  write_lines(own, "names", header.names);
  write_text(own, "inputs", header.inputs);
  for (std::size_t level = 1; level < levels.size(); ++level)
    add_domain(h5::group(own, level_name(level)), levels[level].geom);
}

int format_version_of(hid_t file) {
  if (!has_header(file))
    throw InputError("it is an HDF5 file, but not a plotfile or a checkpoint of Ashlar's");
  const int version = h5::read_scalar<int>(h5::open(file, "ashlar"), "format_version");
  if (version >= 1 && version <= latest_format_version) return version;
  throw InputError(cat("its format version is ", version, ", and this Ashlar reads 1 to ",
                       latest_format_version, version > 0 ? "; use a later Ashlar" : ""));
}

FileHeader header_of(hid_t file) {
  format_version_of(file);
  const h5::Handle own = h5::open(file, "ashlar");
  const IntVect periodic = h5::read_triple<IntVect>(own, "periodic");
  FileHeader header{{domain_in(own),
                     h5::read_triple<RealVect>(own, "lo"),
                     h5::read_triple<RealVect>(own, "hi"),
                     {periodic[0] != 0, periodic[1] != 0, periodic[2] != 0}},
                    h5::read_scalar<double>(own, "time"),
                    h5::read_scalar<std::int64_t>(own, "step"),
                    read_lines(own, "names"),
                    h5::read_text(own, "inputs")};
  require(!header.names.empty(), "its list of names is cut short");
  return header;
}

std::vector<Geometry> geometries_of(hid_t file, const Geometry& coarsest) {
  const h5::Handle own = h5::open(file, "ashlar");
  std::vector<Geometry> geoms = {coarsest};
  while (h5::exists(own, level_name(geoms.size())))
    geoms.push_back(with_domain(coarsest, domain_in(h5::open(own, level_name(geoms.size())))));
  return geoms;
}

std::vector<int> box_rows(std::span<const Box> boxes, const Box& domain) {
  std::vector<int> rows;
  for (const Box& box : boxes) {
    const Box moved = shift(box, -domain.lo());
    for (int axis = 0; axis < 3; ++axis) rows.insert(rows.end(), {moved.lo()[axis], moved.hi()[axis]});
  }
  return rows;
}

BoxArray boxes_from_rows(const std::vector<int>& rows, const Box& domain) {
  std::vector<Box> boxes;
  for (std::size_t at = 0; at + 6 <= rows.size(); at += 6) {
    const Box box({rows[at], rows[at + 2], rows[at + 4]}, {rows[at + 1], rows[at + 3], rows[at + 5]});
    require(!box.empty() && Box(0, domain.size() - 1).contains(box), "its box ", at / 6, " is ", box,
            ", which is empty or outside the domain");
    boxes.push_back(shift(box, domain.lo()));
  }
  return BoxArray(std::move(boxes));
}

void read_file(const std::string& path, const std::function<void(hid_t)>& read) {
  const auto refusal = [&](const std::string& why) {
    return InputError(cat("cannot read ", path, ": ", why));
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw refusal(std::generic_category().message(errno));
  if (!S_ISREG(status.st_mode)) throw refusal("it is not a file");
  h5::Session session;
  errno = 0;
  try {
    read(h5::Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, h5::file_access()), "H5Fopen"));
  } catch (const InputError& error) {
    throw refusal(error.what());
  } catch (const Error& error) {
    const bool lacks_memory = errno == ENOMEM;
    // HDF5 leaks a header that it has read in part, and would complain of that at exit.
    session.stay_quiet();
    // A good file must not be passed over, and then replaced, for a fault that is not its own.
    if (lacks_memory || dynamic_cast<const h5::AccessError*>(&error) != nullptr) throw refusal(error.what());
    throw DamagedFile(cat(path, " is damaged: ", error.what()));
  }
}

}  // namespace detail

FileHeader read_header(const std::string& path) {
  std::optional<FileHeader> header;
  detail::read_file(path, [&](hid_t file) { header = detail::header_of(file); });
  return *header;
}

}  // namespace ashlar
