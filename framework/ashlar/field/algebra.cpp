// FabArray's constructor and pointwise arithmetic.
#include "ashlar/field/fused.hpp"

namespace ashlar {
namespace {

template <class T>
struct Set {
  T value;
  int n;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<T>& out) const {
    out(i, j, k, n) = value;
  }
};

template <class T>
struct Scale {
  T a;
  int n;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<T>& out) const { out(i, j, k, n) *= a; }
};

template <class T>
struct Combination {
  T a, b;
  int n;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<T>& out, const Array4<const T>& x,
                                  const Array4<const T>& y) const {
    out(i, j, k, n) = a * x(i, j, k, n) + b * y(i, j, k, n);
  }
};

}  // namespace

template <class T>
FabArray<T>::FabArray(const Layout& layout, int ncomp, const IntVect& nghost, IndexType type)
    : data_(std::make_shared<detail::Storage<T>>(detail::FieldShape{layout, type, nghost, ncomp},
                                                 detail::Memory::field)) {
  set(0);  // Each page is first touched by the thread that will work on it.
  data_->checks().forget_ghosts();
}

template <class T>
void FabArray<T>::set(T value, Components comps) {
  const auto [first, count] = data()->checked(comps, "set");
  for (int n = first; n < first + count; ++n)
    ParallelFor(*this, Grow{nghost()}, Set<T>{value, n}, "ashlar::set");
}

template <class T>
void FabArray<T>::scale(T a, Components comps) {
  const auto [first, count] = data()->checked(comps, "scale");
  for (int n = first; n < first + count; ++n) ParallelFor(*this, Scale<T>{a, n}, "ashlar::scale");
}

template <class T>
void FabArray<T>::linear_combination(T a, const FabArray& x, T b, const FabArray& y, Components comps) {
  const char* name = "add or linear_combination";
  comps = data()->checked(comps, name);
  for (const FabArray* term : {&x, &y}) {
    data_->require_alike(*term->data(), name);
    term->data_->checked(comps, name);
  }
  for (int n = comps.first; n < comps.first + comps.count; ++n) {
    ParallelFor(std::tie(*this, x, y), Combination<T>{a, b, n}, "ashlar::linear_combination");
  }
}

#define ASHLAR_INSTANTIATE(T)                                                    \
  template FabArray<T>::FabArray(const Layout&, int, const IntVect&, IndexType); \
  template void FabArray<T>::set(T, Components);                                 \
  template void FabArray<T>::scale(T, Components);                               \
  template void FabArray<T>::linear_combination(T, const FabArray&, T, const FabArray&, Components);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
