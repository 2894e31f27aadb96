// Expressions that use a `define` section, whose datasets are made up in memory.
#pragma once

#include <map>

#include "ashlar/core/error.hpp"
#include "ashlar/index/box_pieces.hpp"
#include "ashlar/inputs/definitions.hpp"

namespace ashlar::test {

using Datasets = std::map<std::string, detail::StoredArray>;

/// Its elements are `value(index)`.
template <class Value>
detail::StoredArray dataset(int rank, const IntVect& shape, Value value, const IntVect& chunk = 1) {
  return {rank, shape, chunk, [value](const Box& elements, double* out) {
            detail::for_each_point(elements, [&](const IntVect& index) { *out++ = value(index); });
          }};
}

/// The inputs `define` and `key`, with any arrays laid over `geom`.
inline Inputs defined(const std::string& file, const std::vector<std::string>& overrides = {},
                      const Datasets& datasets = {}, const Geometry* geom = nullptr) {
  Inputs inputs({{"define", "", "", /*detail_gives_way=*/true}, {"key", "", ""}}, "in.yaml", file, overrides);
  detail::Definitions::add_to(inputs,
                              [&](const std::string&, const std::string& name) { return datasets.at(name); });
  for (const auto& each : detail::Definitions::of(inputs).from_files()) {
    if (each.array) each.array->lay_over(*geom);
  }
  return inputs;
}

}  // namespace ashlar::test
