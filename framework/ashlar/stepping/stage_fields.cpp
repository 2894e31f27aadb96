#include "ashlar/stepping/stage_fields.hpp"

#include "ashlar/field/fused.hpp"

namespace ashlar::detail {
namespace {

// A form neither loads nor stores what it does not use.
template <RungeKuttaStage::Form F>
struct CombineStage {
  using Values = Array4<const double>;

  RungeKuttaStage stage;
  int n = 0;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& next, const Values& start,
                                  const Values& input, const Values& slope, const Array4<double>& sum) const {
    next(i, j, k, n) =
        stage.next<F>(start(i, j, k, n), input(i, j, k, n), slope(i, j, k, n), sum(i, j, k, n));
  }
};

}  // namespace

StageFields::StageFields(MultiFab& field, bool sums_slopes)
    : field_(field),
      between_(field.layout(), field.ncomp(), field.nghost(), field.type()),
      slope_(field.layout(), field.ncomp(), 0, field.type()) {
  if (sums_slopes) sum_.emplace(field.layout(), field.ncomp(), 0, field.type());
}

void StageFields::combine(const RungeKuttaStage& stage) {
  using Form = RungeKuttaStage::Form;
  const auto fields =
      std::tie(stage.is_last ? field_ : between_, field_, input(stage), slope(stage), sum_ ? *sum_ : slope_);
  const auto launch = [&](auto kernel) {
    for (; kernel.n < field_.ncomp(); ++kernel.n) ParallelFor(fields, kernel, "ashlar::runge_kutta");
  };
  if (stage.form == Form::first) return launch(CombineStage<Form::first>{stage});
  if (stage.form == Form::ssp) return launch(CombineStage<Form::ssp>{stage});
  if (stage.form == Form::rk4_middle) return launch(CombineStage<Form::rk4_middle>{stage});
  launch(CombineStage<Form::rk4_last>{stage});
}

}  // namespace ashlar::detail
