// Takes in the caller's fields: checks them, copies them, and makes an EllipticOperator's matrix.
#pragma once

#include "ashlar/multigrid/equation.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::multigrid {

/// For a message: nothing on level 0.
inline std::string of_level(int level) { return level > 0 ? cat(" of level ", level) : ""; }

/// An Error that starts with the name, unless the field's values, or a and b, are finite and not negative.
void require_allowed(const MultiFab& field, const std::string& name);
void require_allowed(const EllipticOperator& op, const char* solver);

/// An Error unless `field`, which the message calls `name`, is on `layout` and of `type`.
void require_on(const MultiFab& field, const std::string& name, const Layout& layout, IndexType type = {});
void require_one_a_level(std::ptrdiff_t fields, const std::string& name, int levels);

template <class Fields>
auto addresses(Fields& fields) {
  std::vector<decltype(fields.data())> all;
  all.reserve(fields.size());
  for (auto& field : fields) all.push_back(&field);
  return all;
}

/// Copies component 0's valid points. Within one layout that needs no plan.
void copy_values(MultiFab& to, const MultiFab& from);

/// Sets each level's matrix, which reads the walls from ghosts. They are stored as fields if `ops` have any,
/// or if the walls or the levels need that. Under a finer level they are the means of that one's. It
/// overwrites the answer.
void set_exact_matrices(Equation& equation, std::span<const EllipticOperator> ops);

}  // namespace ashlar::detail::multigrid
