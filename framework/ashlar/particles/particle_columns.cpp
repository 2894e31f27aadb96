#include "ashlar/particles/particle_columns.hpp"

#include "ashlar/core/error.hpp"
#include "ashlar/kernel/index_loop.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* columns_label = "ashlar::particles";

template <class T>
struct GatherColumn {
  T* to;
  const T* from;
  const int* order;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const { to[n] = from[order[n]]; }
};

std::size_t with_headroom(std::int64_t size) { return size + size / 8 + 64; }

}  // namespace

ParticleColumns::ParticleColumns(int ncolumns) : columns_(ncolumns), table_(ncolumns, columns_label) {
  update_table();
}

void ParticleColumns::update_table() {
  std::vector<void*> addresses;
  addresses.reserve(columns_.size());
  for (const auto& column : columns_) addresses.push_back(column.data());
  table_.upload(addresses);
}

void ParticleColumns::reallocate(std::size_t capacity) {
  capacity_ = std::min(capacity_, capacity);
  const auto move = [&]<class T>(Buffer<T>& column) {
    Buffer<T> moved(capacity, columns_label, Memory::field);
    copy_on_device(moved.data(), column.data(), size_ * sizeof(T));
    column = std::move(moved);
  };
  move(tags_);
  for (auto& column : columns_) {
    move(column);
    update_table();
  }
  capacity_ = capacity;
}

void ParticleColumns::reserve(std::int64_t size, std::int64_t added_by_neighbours) {
  if (static_cast<std::size_t>(size) <= capacity_) return;
  const auto bytes_of = [&](std::int64_t count) {
    return static_cast<double>(count) * (8.0 * ncolumns() + 4);
  };
  const std::string need =
      cat(size, " particles on one rank, which take ", std::ceil(bytes_of(size) / 0x1p20), " MiB");
  require(size <= most_particles, "out of memory: no room for ", need, "; a rank holds ", most_particles,
          " at most");
  // Linux would grant each column, and kill the process as it filled them.
  const double added = bytes_of(size - size_) + bytes_of(added_by_neighbours);
  require(on_gpu() || added < 0x1p25 || state().host_memory->can_touch(added), "out of memory: no room for ",
          need, "; the node's ranks need ", std::ceil(added / 0x1p20), " MiB more in all");
  require(attempt([&] { reallocate(with_headroom(size)); }).status == 0, "out of ", on_gpu() ? "GPU " : "",
          "memory: no room for ", need);
}

void ParticleColumns::trim() {
  constexpr std::size_t negligible = 1 << 16;
  if (capacity_ > negligible && capacity_ > with_headroom(size_) * 3 / 2) reallocate(with_headroom(size_));
}

void ParticleColumns::reorder(const int* order) {
  Buffer<std::uint64_t> spare(capacity_, columns_label, Memory::field);
  int* const tags = reinterpret_cast<int*>(spare.data());
  for_each_index(0, size_, GatherColumn<int>{tags, tags_.data(), order}, "ashlar::sort_particles");
  copy_on_device(tags_.data(), tags, size_ * sizeof(int));
  for (auto& column : columns_) {
    for_each_index(0, size_, GatherColumn<std::uint64_t>{spare.data(), column.data(), order},
                   "ashlar::sort_particles");
    std::swap(column, spare);
  }
  update_table();
}

}  // namespace ashlar::detail
