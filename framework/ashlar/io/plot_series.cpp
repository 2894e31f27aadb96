// PlotSeries: numbered plotfiles, and their list.
#include <filesystem>

#include "ashlar/io/numbered_files.hpp"
#include "ashlar/io/plotfile.hpp"

namespace ashlar {

void PlotSeries::write(const std::vector<NamedField>& fields, const Geometry& geom, double time,
                       std::int64_t step) {
  write(std::vector<LevelFields>{{geom, fields}}, time, step);
}

void PlotSeries::write(const std::vector<LevelFields>& levels, double time, std::int64_t step) {
  write_plotfile(detail::numbered_path(list_.prefix(), step), levels, time, step, options_);
  list_.add({step, time});
  list_.save(detail::shape_of(levels[0].fields[0]).layout.comm());
}

int PlotSeries::resume(std::int64_t step, const Comm& comm) {
  bool exists = false;
  detail::on_first_rank(comm, [&] {
    exists = std::filesystem::exists(detail::series_path(list_.prefix()));
    list_.resume(detail::read_series(list_.prefix()).plots, step);
  });
  if (comm.all_reduce(exists, std::logical_or())) list_.save(comm);
  return comm.all_reduce(comm.rank() == 0 ? static_cast<int>(list_.plots().size()) : 0, std::plus());
}

}  // namespace ashlar
