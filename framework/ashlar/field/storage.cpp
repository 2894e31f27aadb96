#include "ashlar/field/storage.hpp"

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {

Components FieldShape::checked(Components comps, const char* caller) const {
  if (comps.count == Components::all) comps.count = ncomp - comps.first;
  require(comps.first >= 0 && comps.count >= 1 && comps.count <= ncomp - comps.first, caller, ": asked for ",
          comps.count, " component(s) from ", comps.first, ", and the field has ", ncomp);
  return comps;
}

void FieldShape::require_within(const Box& domain) const {
  require(domain.contains(layout.boxes().bounds()), "the field's boxes cover ", layout.boxes().bounds(),
          ", beyond its Geometry's domain of ", domain);
}

void FieldShape::require_alike(const FieldShape& other, const char* caller) const {
  require(layout == other.layout, caller, ": the fields are on different layouts; use copy_from first");
  require(type == other.type, caller, ": one field is on ", type, " and another on ", other.type);
}

template <class T>
Storage<T>::Storage(const FieldShape& shape, Memory memory)
    : FieldShape(shape),
      claim_(layout, 2 * nghost + type.nodal(), 1.0 * sizeof(T) * ncomp, memory),
      checks_({layout.boxes(), layout.local_boxes(), layout.comm(), Access::data(layout)->fingerprint,
               Access::data(layout)->family, type, nghost, ncomp}) {
  require(ncomp >= 1, "FabArray: ncomp must be 1 or more, and is ", ncomp);
  require(all_le(0, nghost), "FabArray: nghost must not be negative, and is ", nghost);
  constexpr std::size_t line = alignment / sizeof(T);
  constexpr double most_values = 1e17;  // beyond any machine, and safe from overflow
  std::vector<std::size_t> starts = {0};
  for (int local = 0; local < num_local(); ++local) {
    const IntVect size = fabbox(local).size();
    require(1.0 * size[0] * size[1] * size[2] * ncomp + static_cast<double>(starts.back()) < most_values,
            "out of memory: no room for a field on ", fabbox(local));
    starts.push_back(starts.back() + (size.product() * ncomp + line - 1) / line * line);
  }
  values_ = {starts.back(), "ashlar::field", memory};
  if (is_temporary(memory)) mark_undefined(values_.data(), values_.size() * sizeof(T));
  arrays_.reserve(num_local());
  for (int local = 0; local < num_local(); ++local) {
    T* const first = values_.data() + starts[local];
    arrays_.emplace_back(first, fabbox(local), ncomp);
    Watched::link(arrays_.back(), checks_.add_box(first, sizeof(T), std::is_integral_v<T>));
  }
  table_ = {arrays_, "ashlar::field_table"};
  ++state().live_fields;
}

template <class T>
Storage<T>::~Storage() {
  if (State* running = state_if_running()) --running->live_fields;
}

template class Storage<double>;
template class Storage<float>;
template class Storage<int>;

}  // namespace ashlar::detail
