#include "ashlar/io/read_array.hpp"

#include "ashlar/expression/graph.hpp"
#include "ashlar/io/dataset.hpp"

namespace ashlar::detail {

StoredArray open_array(const std::string& path, const std::string& dataset) {
  const auto opened = std::make_shared<const Dataset>(path, dataset);
  return {opened->rank(), opened->shape(), opened->chunk(),
          [opened](const Box& elements, double* values) { opened->read(elements, values); },
          opened->holds_floats()};
}

Formula array_formula(const std::string& path, const std::string& dataset, const Geometry& geom,
                      IndexType type, const Comm& comm) {
  const std::string name = cat(path, ": ", dataset);
  std::shared_ptr<DomainArray> array;
  succeed_together(comm, [&] {
    StoredArray stored = open_array(path, dataset);
    stored.needs_checking =
        false;  // Which unused elements are read depends on the boxes. `set` checks the rest.
    array = std::make_shared<DomainArray>(std::move(stored), name);
  });
  array->lay_over(geom);
  if (const std::string warning = array->transposition_warning(convert(geom.domain(), type).size());
      !warning.empty())
    warn(comm, warning);
  Graph graph;
  return formula_of(graph, graph.array(array)).named(name);
}

}  // namespace ashlar::detail
