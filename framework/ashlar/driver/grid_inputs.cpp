#include "ashlar/driver/grid_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashlar/core/error.hpp"
#include "ashlar/field/memory_claim.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {
namespace {

constexpr int max_length = 1 << 30;

Layout one_box_a_rank(const Box& domain, const std::vector<double>& weights, const Comm& comm) {
  if (std::count(weights.begin(), weights.end(), weights[0]) == comm.size()) {
    return {BoxArray::for_ranks(domain, comm.size()), comm};
  }
  const std::vector<Box> pieces = split_by_weights(domain, weights);
  std::vector<Box> boxes;
  std::vector<int> owners;
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (pieces[rank].empty()) continue;
    boxes.push_back(pieces[rank]);
    owners.push_back(rank);
  }
  return {BoxArray(std::move(boxes)), DistributionMapping(std::move(owners)), comm};
}

// Millions of boxes take seconds and gigabytes to lay out, so first there must be room for the least that a
// field on them can take: a float a cell, on a rank's share less one box.
void require_room_for_grid(const Box& domain, const IntVect& box_size, const std::vector<double>& weights,
                           const Comm& comm) {
  const auto cells = static_cast<double>(domain.num_points());
  const auto box_cells = static_cast<double>(min(box_size, domain.size()).product());
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> bytes;
  bytes.reserve(weights.size());
  for (const double weight : weights)
    bytes.push_back(sizeof(float) * std::max(0.0, cells * weight / total - box_cells));
  require_room_for_field(comm, bytes);
}

BoxArray read_boxes(const InputValue& max_grid_size, const Box& domain, const std::vector<double>& weights,
                    const Comm& comm) {
  const IntVect size = max_grid_size.int_vect(1, max_length);
  // Too many boxes are the input's fault, whatever the room.
  if (ceil_div(domain.size(), size).product() <= BoxArray::max_boxes)
    require_room_for_grid(domain, size, weights, comm);
  try {
    return {domain, size};
  } catch (const Error& error) {
    max_grid_size.fail(error.what());
  }
}

}  // namespace

Geometry read_geometry(const Inputs& inputs, const std::array<bool, 3>& periodic) {
  const IntVect cells = inputs["grid.n_cell"].int_vect(1, max_length);
  if (const double total = 1.0 * cells[0] * cells[1] * cells[2]; total > 1e15) {
    inputs["grid.n_cell"].fail(cat("that is ", total, " cells, and the limit is 1e15"));
  }
  const RealVect lo = inputs["grid.lo"].real_vect();
  const RealVect hi = inputs["grid.hi"].real_vect();
  for (int axis = 0; axis < 3; ++axis) {
    const double size = (hi[axis] - lo[axis]) / cells[axis];
    if (size <= 0 || !std::isnormal(size * size)) {
      const bool hi_is_default = inputs["grid.hi"].place().starts_with("default");
      inputs[hi_is_default ? "grid.lo" : "grid.hi"].fail(
          cat("grid.hi is ", hi, " and grid.lo is ", lo, ", which makes cells ", size, " long in ",
              axis_name(axis), "; that must be from 1e-150 to 1e150"));
    }
  }
  return {Box(0, cells - 1), lo, hi, periodic};
}

std::vector<double> place_ranks(const Inputs& inputs, Runtime& runtime) {
  const InputValue place = inputs["run.place"];
  const InputValue percent = inputs["run.cpu_percent"];
  place.choice({"auto", "gpu", "cpu"});
  const double share = percent.number();
  if (!place.is("auto")) {
    if (place.is("gpu") && !has_gpu) place.fail("this build has no GPU back end; use auto or cpu");
    if (share != 0 && !(share == 100 && place.is("cpu"))) {
      percent.fail(
          cat(share, " cannot be met while run.place puts every rank on the ", place.text(), "; use auto"));
    }
    runtime.set_place(place.is("gpu") ? Place::gpu : Place::cpu);
    return std::vector(runtime.comm().size(), 1.0);
  }
  try {
    return runtime.share_with_cpus(share);
  } catch (const InputError& error) {
    percent.fail(error.what());
  }
}

Layout read_layout(const Inputs& inputs, const Box& domain, const std::vector<double>& weights,
                   const Comm& comm) {
  if (inputs["grid.max_grid_size"].is("auto")) return one_box_a_rank(domain, weights, comm);
  const BoxArray boxes = read_boxes(inputs["grid.max_grid_size"], domain, weights, comm);
  return {boxes, DistributionMapping(boxes, weights), comm};
}

}  // namespace ashlar::detail
