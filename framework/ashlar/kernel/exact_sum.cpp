#include "ashlar/kernel/exact_sum.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "ashlar/kernel/parallel_for.hpp"

namespace ashlar::detail {
namespace {

struct Clear {
  std::int64_t* words;
  KOKKOS_FUNCTION void operator()(int i, int /*j*/, int /*k*/) const { words[i] = 0; }
};

}  // namespace

void clear_words(std::int64_t* words, int count) {
  for_box(Box(0, {count - 1, 0, 0}), Clear{words}, "ashlar::clear_sum");
}

SharedWords::SharedWords(int size) : size_(size) {
  const int count = (on_gpu() ? gpu_copies : 1) * size;
  Buffer<std::int64_t>& scratch = state().sum_scratch;
  if (std::cmp_less(scratch.size(), count))
    scratch = {static_cast<std::size_t>(count), "ashlar::sum_scratch"};
  words_ = scratch.data();
  clear_words(words_, count);
}

void SharedWords::collect(const std::function<void(const std::int64_t*)>& take) const {
  if (!on_gpu()) return take(words_);
  std::vector<std::int64_t> words(std::size_t{gpu_copies} * size_);
  copy_to_host(words.data(), words_, sizeof(words[0]) * words.size());
  for (int copy = 0; copy < gpu_copies; ++copy) take(&words[copy * size_]);
}

void SharedSum::add(const ExactSum& sum) const {
  for (int w = 0; w < ExactSum::size; ++w) Kokkos::atomic_add(words + w, sum.words[w]);
}

ExactSum plus_words(const ExactSum& sum, const std::int64_t* words) {
  ExactSum part;
  std::copy_n(words, ExactSum::size, part.words);
  return sum + part;
}

}  // namespace ashlar::detail
