#include "ashlar/io/plotfile.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <set>

#include "ashlar/field/average.hpp"
#include "ashlar/field/staging.hpp"
#include "ashlar/io/hdf5.hpp"
#include "ashlar/io/plot_skeleton.hpp"
#include "ashlar/kernel/parallel_for.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

namespace fs = std::filesystem;

template <class T>
struct Stage {
  Array4<double> staged;
  Array4<const T> field;
  int comp;
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    staged(i, j, k) = mean_at_cell(field, i, j, k, comp);
  }
};

void check_contents(const PlotContents& contents, const std::vector<NamedField>& fields) {
  for (const NamedField& field : fields) {
    const FieldShape& shape = shape_of(field);
    require(static_cast<int>(field.names().size()) == shape.ncomp, "there are ", field.names().size(),
            " name(s) for ", shape.ncomp, " component(s)");
    require(shape.layout == contents.layout, "'", field.names()[0],
            "' is on another layout than the first field");
    shape.require_within(contents.geom.domain());
  }
  std::set<std::string> seen;
  for (const std::string& name : contents.names) {
    const auto is_barred = [](unsigned char c) { return c == '/' || c < ' '; };
    require(!name.empty() && name != "." && std::none_of(name.begin(), name.end(), is_barred), "'", name,
            "' cannot name a component: a name is not empty or '.', and has no '/' or control character");
    require(seen.insert(name).second, "two components are named '", name, "'");
  }
  require(std::isfinite(contents.time), "the time is ", contents.time);
}

// HDF5 does not say why a write failed, and may crash afterwards, so the usual causes are looked for first.
void require_room(const std::string& path, const PlotContents& contents) {
  const BoxArray& boxes = contents.layout.boxes();
  const std::uintmax_t bytes = 32768 + contents.names.size() * (boxes.num_cells() * sizeof(double) +
                                                                std::uintmax_t{160} * boxes.size());
  const std::uintmax_t available = fs::space(fs::absolute(path).parent_path()).available;
  require(bytes <= available, "no space: it needs ", bytes, " bytes, and its disk has ", available, " left");
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  require(bytes <= limit.rlim_cur, "it needs ", bytes, " bytes, and the file-size limit is ", limit.rlim_cur);
}

void on_first_rank(const Comm& comm, const std::function<void()>& work) {
  succeed_together(comm, [&] {
    if (comm.rank() == 0) work();
  });
}

// `write(draft)` fills a file beside `path`, which takes its place only once it is whole.
void write_whole(const Comm& comm, const std::string& path,
                 const std::function<void(const std::string&)>& write) {
  const std::string draft = path + ".part";
  try {
    on_first_rank(comm, [&] {
      if (fs::path(path).has_parent_path()) fs::create_directories(fs::path(path).parent_path());
    });
    write(draft);
    on_first_rank(comm, [&] { fs::rename(draft, path); });
  } catch (const Error& error) {
    std::error_code ignored;
    if (comm.rank() == 0) fs::remove(draft, ignored);
    throw Error(cat("cannot write ", path, ": ", error.what()));
  }
}

template <class T>
void write_values(hid_t file, const Storage<T>& field, const std::vector<std::string>& names) {
  const Layout& layout = field.layout;
  hsize_t cells_before = 0;
  for (int b = 0; b < layout.boxes().size(); ++b) {
    if (layout.owners()[b] < layout.comm().rank()) cells_before += layout.boxes()[b].num_points();
  }
  const auto batches = staging_batches(field, IndexType::cell());
  for (int comp = 0; comp < field.ncomp; ++comp) {
    const h5::Handle data(H5Dopen2(file, plot_data_path(names[comp]).c_str(), H5P_DEFAULT), "H5Dopen");
    // The writes are independent: collective ones have reported success on a full disk.
    succeed_together(layout.comm(), [&] {
      const Buffer<double> staging(staged_points, "ashlar::plot_staging", Memory::pinned);
      const h5::Handle stored(H5Dget_space(data), "H5Dget_space");
      hsize_t at = cells_before;
      for (const std::vector<StagedPiece>& batch : batches) {
        for (const auto& [box, local, start] : batch) {
          ParallelFor(box, Stage<T>{{staging.data() + start, box, 1}, field.array(local), comp},
                      "ashlar::plot");
        }
        synchronize();
        const hsize_t count = batch.back().end();
        h5::select(stored, {at}, {count});
        h5::check(H5Dwrite(data, H5T_NATIVE_DOUBLE, h5::space({count}), stored, H5P_DEFAULT, staging.data()),
                  "H5Dwrite");
        at += count;
      }
    });
  }
}

std::string json_string(const std::string& text) {
  std::ostringstream out;
  out << '"' << std::hex << std::setfill('0');
  for (const unsigned char c : text) {
    if (c < ' ' || c == '"' || c == '\\') {
      out << "\\u" << std::setw(4) << static_cast<int>(c);
    } else {
      out << c;
    }
  }
  return out.str() + '"';
}

}  // namespace
}  // namespace detail

void write_plotfile(const std::string& path, const std::vector<NamedField>& fields, const Geometry& geom,
                    double time, std::int64_t step, const PlotOptions& options) {
  namespace h5 = detail::h5;
  const detail::InPhase phase(detail::Phase::output, "ashlar::write_plotfile");
  const h5::Quiet quiet;
  detail::require(!fields.empty(), "cannot write ", path, ": there are no fields");
  const Layout& layout = detail::shape_of(fields[0]).layout;
  const Comm& comm = layout.comm();
  std::vector<std::string> names;
  for (const NamedField& field : fields)
    names.insert(names.end(), field.names().begin(), field.names().end());
  const detail::PlotContents contents{layout, names, geom, time, step, options};
  detail::write_whole(comm, path, [&](const std::string& draft) {
    detail::check_contents(contents, fields);
    detail::on_first_rank(comm, [&] {
      detail::require_room(draft, contents);
      detail::create_plot_skeleton(draft, contents);
    });
    const h5::Handle access(H5Pcreate(H5P_FILE_ACCESS), "H5Pcreate");
    h5::check(H5Pset_fapl_mpio(access, comm.native(), MPI_INFO_NULL), "H5Pset_fapl_mpio");
    h5::Handle file(H5Fopen(draft.c_str(), H5F_ACC_RDWR, access), "H5Fopen");
    for (const NamedField& named : fields) {
      named.visit(
          [&](const auto& field) { detail::write_values(file, detail::storage(field), named.names()); });
    }
    detail::succeed_together(comm, [&] { h5::check(H5Fflush(file, H5F_SCOPE_LOCAL), "H5Fflush"); });
    detail::succeed_together(comm, [&] { file.close(); });
  });
}

void PlotSeries::write(const std::vector<NamedField>& fields, const Geometry& geom, double time,
                       std::int64_t step) {
  write_plotfile(path_of(step), fields, geom, time, step, options_);
  record(detail::shape_of(fields[0]).layout.comm(), time, step);
}

std::string PlotSeries::path_of(std::int64_t step) const {
  return detail::cat(prefix_, '_', std::setfill('0'), std::setw(5), step, ".hdf");
}

void PlotSeries::record(const Comm& comm, double time, std::int64_t step) {
  const detail::InPhase phase(detail::Phase::output, "ashlar::write_series");
  std::erase_if(written_, [&](const auto& entry) { return entry.first == step || entry.second == time; });
  written_.emplace_back(step, time);
  detail::write_whole(comm, prefix_ + ".hdf.series", [&](const std::string& draft) {
    detail::on_first_rank(comm, [&] {
      std::ofstream out(draft);
      out << R"({"file-series-version": "1.0", "files": [)";
      const char* separator = "\n";
      for (const auto& [number, when] : written_) {
        const std::string name = std::filesystem::path(path_of(number)).filename();
        out << std::exchange(separator, ",\n") << R"(  {"name": )" << detail::json_string(name)
            << R"(, "time": )" << detail::shortest(when) << '}';
      }
      out << "\n]}\n";
      out.close();
      detail::require(out.good(), std::generic_category().message(errno));
    });
  });
}

}  // namespace ashlar
