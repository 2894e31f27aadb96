// What Kokkos Tools see of a step: labelled launches, as many for any number of boxes, and no allocation.
#include <algorithm>

#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

void unnamed_step(MultiFab& field) {
  ParallelFor(field, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) { u(i, j, k) += 1; });
}

}  // namespace kernels

namespace {

std::vector<std::string> events;

std::vector<std::string> events_of_a_step(int box_size) {
  namespace tools = Kokkos::Tools::Experimental;
  const Geometry geom(Box(0, 15), {0, 0, 0}, {1, 1, 1}, {true, true, false});
  const Walls walls = Walls(geom).set(Wall::dirichlet(1));
  MultiFab field(Layout(BoxArray(geom.domain(), box_size), Comm(MPI_COMM_SELF)), 1, 1);
  const auto step = [&] {
    field.fill_boundary(walls, 0);
    kernels::unnamed_step(field);
  };
  step();
  events.clear();
  const tools::EventSet before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t, std::uint64_t*) { events.emplace_back(name); });
  tools::set_push_region_callback([](const char* name) { events.emplace_back(name); });
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) {
    events.emplace_back("allocation");
  });
  step();
  tools::set_callbacks(before);
  return events;
}

}  // namespace

TEST(Launches, AreLabelledAndDoNotGrowWithTheBoxes) {
  const std::vector<std::string> few = events_of_a_step(16);
  EXPECT_EQ(events_of_a_step(2), few);
  ASSERT_EQ(few.size(), 6U);
  EXPECT_EQ(std::vector(few.begin(), few.end() - 1),
            (std::vector<std::string>{"ashlar::exchange_start", "ashlar::copy", "ashlar::exchange_finish",
                                      "ashlar::fill_walls", "ashlar::walls"}));
  EXPECT_NE(few.back().find("launch_count_test.cpp:"), std::string::npos) << few.back();
}

}  // namespace ashlar::test
