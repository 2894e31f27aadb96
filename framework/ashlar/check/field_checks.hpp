// What a field tells a checked build of its ghosts. In other builds each call is empty.
#pragma once

#include <memory>

#include "ashlar/check/access_check.hpp"
#include "ashlar/check/field_watch.hpp"

namespace ashlar::detail {

/// FieldWatch describes the calls.
class FieldChecks {
 public:
  explicit FieldChecks([[maybe_unused]] const WatchedField& field) {
    if constexpr (checked_build) watch_ = std::make_unique<FieldWatch>(field);
  }

  /// Links the view of each local box in turn, which starts at `first`.
  template <class T>
  void add_box([[maybe_unused]] Watched& view, [[maybe_unused]] T* first) const {
    if constexpr (checked_build)
      Watched::link(view, watch_->add_box(first, sizeof(T), std::is_integral_v<T>));
  }

  static void begin_sweep([[maybe_unused]] const Comm& comm, [[maybe_unused]] std::uint64_t layout,
                          [[maybe_unused]] std::optional<std::uint64_t> family = {}) {
    if constexpr (checked_build) FieldWatch::begin_sweep(comm, layout, family);
  }

  void forget_ghosts() const { tell(&FieldWatch::forget_ghosts); }
  void note_ghosts_written() const { tell(&FieldWatch::note_ghosts_written); }
  void audit() const { tell(&FieldWatch::audit); }

  void note_exchange(const std::optional<CopyPlan>& plan, int first_comp, int ncomp) const {
    tell(&FieldWatch::note_exchange, plan, first_comp, ncomp);
  }
  void note_copy(const std::optional<CopyPlan>& plan, int first_comp, int ncomp) const {
    tell(&FieldWatch::note_copy, plan, first_comp, ncomp);
  }
  template <class Source>
  void note_wall(int local, int comp, const Box& ghosts, const Source& source_of) const {
    tell(&FieldWatch::note_wall, local, comp, ghosts, source_of);
  }

 private:
  template <class Member, class... Arguments>
  void tell([[maybe_unused]] Member member, [[maybe_unused]] const Arguments&... arguments) const {
    if constexpr (checked_build) (*watch_.*member)(arguments...);
  }

  std::unique_ptr<FieldWatch> watch_;
};

}  // namespace ashlar::detail
