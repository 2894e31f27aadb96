#include "ashlar/field/sites.hpp"

#include <algorithm>
#include <climits>
#include <limits>

#include "ashlar/core/error.hpp"
#include "ashlar/kernel/parallel_for.hpp"
#include "ashlar/mesh/cover.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

// The sites' boxes are places among the local boxes. Reading gives zeros for other ranks' sites.
template <class T, bool Writes>
struct VisitSites {
  const Array4<T>* arrays;
  const Site* sites;
  T* values;
  Components comps;

  KOKKOS_FUNCTION void operator()(int i, int /*j*/, int /*k*/) const {
    const Site site = sites[i / comps.count];
    const int n = comps.first + i % comps.count;
    if constexpr (Writes) {
      if (site.box != Site::no_box) arrays[site.box](site.index, n) = values[i];
    } else {
      values[i] = site.box == Site::no_box ? T{0} : Array4<const T>(arrays[site.box])(site.index, n);
    }
  }
};

template <bool Writes, class T>
void visit_sites(const Storage<T>& field, std::span<const Site> sites, Components comps,
                 const Buffer<T>& values) {
  const std::vector<int>& own = field.layout.local_boxes();
  std::vector<Site> local(sites.begin(), sites.end());
  for (Site& site : local) {
    const auto found = std::lower_bound(own.begin(), own.end(), site.box);
    site.box =
        found != own.end() && *found == site.box ? static_cast<int>(found - own.begin()) : Site::no_box;
  }
  const Buffer<Site> table(local, "ashlar::sites");
  for_box(Box(0, {static_cast<int>(values.size()) - 1, 0, 0}),
          VisitSites<T, Writes>{field.table(), table.data(), values.data(), comps}, "ashlar::sites");
}

}  // namespace

Site owner_site(const FieldShape& shape, const IntVect& index, const IntVect& period) {
  const BoxArray& boxes = shape.layout.boxes();
  const Box point(index, index, shape.type);
  Site owner;
  for_each_box_meeting(boxes, point, period, [&](int box, const IntVect& offset) {
    const bool earlier = box < owner.box || (box == owner.box && precedes(index - offset, owner.index));
    if (owner.box == Site::no_box || earlier) owner = {box, index - offset};
  });
  return owner;
}

template <class T>
std::vector<T> read_sites(const Storage<T>& field, std::span<const Site> sites, Components comps) {
  const std::size_t count = sites.size() * comps.count;
  require(count <= INT_MAX / sizeof(T), "cannot read ", count,
          " scattered values of a field at once, which is over 2 GiB; ask for fewer points at a time");
  std::vector<T> values(count);
  if (count == 0) return values;
  const Buffer<T> on_device(count, "ashlar::site_values");
  visit_sites<false>(field, sites, comps, on_device);
  copy_to_host(values.data(), on_device.data(), count * sizeof(T));

  // All ranks but a value's owner hold zeros for it, so an OR keeps its bits.
  if (const Comm& comm = field.layout.comm(); comm.size() > 1) {
    const InPhase waiting(Phase::waiting, "ashlar::all_reduce");
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(count * sizeof(T)), MPI_BYTE,
                            MPI_BOR, comm.native()),
              "MPI_Allreduce");
  }
  for (std::size_t n = 0; n < count; ++n) {
    if (sites[n / comps.count].box == Site::no_box) values[n] = std::numeric_limits<T>::quiet_NaN();
  }
  return values;
}

template <class T>
void write_sites(const Storage<T>& field, std::span<const Site> sites, Components comps,
                 std::span<const T> values) {
  Buffer<T> on_device(values.size(), "ashlar::site_values");
  on_device.upload(values);
  visit_sites<true>(field, sites, comps, on_device);
}

#define ASHLAR_INSTANTIATE(T)                                                               \
  template std::vector<T> read_sites(const Storage<T>&, std::span<const Site>, Components); \
  template void write_sites(const Storage<T>&, std::span<const Site>, Components, std::span<const T>);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar::detail
