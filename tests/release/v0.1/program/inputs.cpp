// Inputs, their values, and walls read from them.
#include "released_api.hpp"

namespace released {

Inputs sample_inputs(const std::string& text, const Names& overrides) {
  const InputKey named{.name = "my.count", .fallback = "7", .help = "a default"};
  const auto [name, fallback, help] = named;
  std::vector<InputKey> keys = {InputKey{name, fallback, help}};
  for (const char* key :
       {"rate", "on", "word", "cells", "corner", "shape", "pulse", "map", "absent", "x", "y"}) {
    keys.push_back({std::string("my.") + key, "", "no default"});
  }
  return {keys, "sample.yaml", text, overrides};
}

void scalars(const Inputs& inputs) {
  check(inputs["my.count"].present() && !inputs["my.absent"].present());
  check(inputs["my.count"].integer(0, 10) == 7 && inputs["my.rate"].number() == 0.25);
  check(inputs["my.on"].boolean() && inputs["my.word"].text() == "Fast" && inputs["my.word"].is("fast"));
  check(inputs["my.word"].choice({"slow", "fast"}) == 1);
  check(inputs["my.cells"].int_vect(1, 9) == IntVect(4, 5, 6) && inputs["my.count"].int_vect(1, 9) == 7);
  check(inputs["my.corner"].real_vect() == RealVect(-1.5, -1.5, -1.5));
  const Formula shape = inputs["my.shape"].formula();
  const Formula pulse = inputs["my.pulse"].formula_in_time();
  check(shape.varies_in_space() && !shape.varies_in_time() && near(shape({3, 1, 0.5}, 0), 11));
  check(!pulse.varies_in_space() && pulse.varies_in_time() && pulse({}, 3) == 6);
  check(shape.name() == inputs["my.shape"].place());
}

void collections_and_refusals(const Inputs& inputs) {
  const InputValue cells = inputs["my.cells"];
  const InputValue map = inputs["my.map"];
  check(cells.is_list() && !cells.is_map() && cells.items().size() == 3 && cells.items()[2].number() == 6);
  check(map.is_map() && !map.is_list() && map["b"].number() == 2 && !map["c"].present());
  map.allow_only({"a", "b", "c"});
  check(throws<InputError>([&] { map.allow_only({"a"}); }, "my.map"));
  check(map.place() == "sample.yaml:9: my.map" && inputs["my.rate"].place() == "command line: my.rate");
  check(throws<InputError>([&] { map.fail("why"); }, "sample.yaml:9: my.map: why"));
  check(throws<InputError>([&] { inputs["my.count"].integer(0, 6); }, "my.count"));
  check(throws<InputError>([&] { inputs["my.absent"].number(); }, "my.absent"));
  check(throws<InputError>([] { sample_inputs("my: {rat: 1}", {}); }, "my.rat"));
  check(throws<Error>([&] { inputs["my.undeclared"]; }));
  static_assert(std::is_base_of_v<Error, InputError> && std::is_base_of_v<std::runtime_error, Error>);
}

void walls_from(const Inputs& inputs, const Comm& comm) {
  check(!reads_as_periodic(inputs["my.x"]) && reads_as_periodic(inputs["my.y"]));
  const Geometry geom(brick(false).domain(), {0, 0, 0}, {8, 4, 2}, {false, true, true});
  const WallWord held{.word = "held",
                      .meaning = [](int axis, int comp) { return Wall::dirichlet(5 + axis + comp); }};
  const auto& [word, meaning] = held;
  Walls walls(geom);
  read_walls(walls, 0, inputs["my.x"], 2, {WallWord{word, meaning}});
  read_walls(walls, 1, inputs["my.y"], 2);
  MultiFab u(brick_layout(comm), 2, 1);
  u.set(1);
  u.fill_boundary(walls, 0);
  check(peek(u, 0, {-1, 0, 0}, 0) == 9 && peek(u, 0, {-1, 0, 0}, 1) == 11);
  check(peek(u, {7, 0, 0}, {8, 0, 0}, 0) == -1 && peek(u, {7, 0, 0}, {8, 0, 0}, 1) == 4);
}

void inputs(const Comm& comm) {
  const Inputs given = sample_inputs(R"(my:
  rate: 3
  on: yes
  word: Fast
  cells: [4, 5, 6]
  corner: -1.5
  shape: x^2 + y + sin(pi * z)
  pulse: 2 * t
  map: {a: 1, b: 2}
  x: {lo: held, hi: [odd, {neumann: 3}]}
  y: periodic
)",
                                     {"my.rate=2", "my.rate=0.25"});
  scalars(given);
  scalars(sample_inputs(given.resolved(), {}));
  collections_and_refusals(given);
  walls_from(given, comm);
}

}  // namespace released
