#include "ashlar/io/read_array.hpp"

#include "ashlar/expression/graph.hpp"
#include "ashlar/io/dataset.hpp"

namespace ashlar::detail {

StoredArray open_array(const std::string& path, const std::string& dataset) {
  const auto opened = std::make_shared<const Dataset>(path, dataset);
  return {opened->rank(), opened->shape(), opened->chunk(),
          [opened](const Box& elements, double* values) { opened->read(elements, values); }};
}

Formula array_formula(const std::string& path, const std::string& dataset, const Geometry& geom,
                      const Comm& comm) {
  const std::string name = cat(path, ": ", dataset);
  std::shared_ptr<DomainArray> array;
  succeed_together(comm, [&] { array = std::make_shared<DomainArray>(open_array(path, dataset), name); });
  array->lay_over(geom);
  Graph graph;
  return formula_of(graph, graph.array(array)).named(name);
}

}  // namespace ashlar::detail
