#include "ashlar/io/lzf.hpp"

#include <cstring>

namespace ashlar::detail::h5 {
namespace {

// In Marc Lehmann's LZF format, the top 3 bits of a byte say what follows. With 0, it is as many literal
// bytes as the low 5 bits, plus 1. Otherwise they are the length, less 2, of a repeat of earlier output, and
// 7 adds the next byte to that. The low 5 bits and one more byte are how far back the repeat starts, less 1.
//
// Returns the length of the output, or 0 if the input is damaged. Without `out` it only measures.
std::size_t decode_lzf(std::span<const std::uint8_t> in, std::uint8_t* out, std::size_t room) {
  std::size_t made = 0;
  for (std::size_t at = 0; at < in.size();) {
    const std::size_t top = in[at] >> 5U;
    const std::size_t low = in[at++] & 31U;
    if (top == 0) {
      if (low >= in.size() - at || low >= room - made) return 0;
      if (out != nullptr) std::memcpy(out + made, &in[at], low + 1);
      at += low + 1;
      made += low + 1;
      continue;
    }
    if (in.size() - at < (top == 7 ? 2U : 1U)) return 0;
    const std::size_t length = 2 + top + (top == 7 ? in[at++] : 0);
    const std::size_t distance = 1 + (low << 8U) + in[at++];
    if (distance > made || length > room - made) return 0;
    // A repeat may run on into its own output, and each copy doubles what there is to copy from.
    for (std::size_t done = 0; out != nullptr && done < length; done += distance + done)
      std::memcpy(out + made + done, out + made - distance, std::min(distance + done, length - done));
    made += length;
  }
  return made;
}

// h5py's third parameter is a chunk's size. Filters before this one may have made it longer.
std::size_t apply_lzf(unsigned flags, std::size_t num_parameters, const unsigned* parameters,
                      std::size_t length, std::size_t* buffer_size, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  const std::span in(static_cast<const std::uint8_t*>(*buffer), length);
  const auto decode_into = [&](std::size_t room) -> std::size_t {
    void* out = room > 0 ? H5allocate_memory(room, false) : nullptr;
    const std::size_t made = out != nullptr ? decode_lzf(in, static_cast<std::uint8_t*>(out), room) : 0;
    if (made > 0) {
      std::swap(out, *buffer);
      *buffer_size = room;
    }
    H5free_memory(out);
    return made;
  };
  const std::size_t made = decode_into(num_parameters > 2 ? parameters[2] : 0);
  return made > 0 ? made : decode_into(decode_lzf(in, nullptr, UINT32_MAX));
}

}  // namespace

void register_lzf() {
  const H5Z_class2_t filter{
      H5Z_CLASS_T_VERS, lzf_filter, /*encoder_present=*/0, /*decoder_present=*/1, "lzf", nullptr,
      nullptr,          apply_lzf};
  check(H5Zregister(&filter), "H5Zregister");
}

}  // namespace ashlar::detail::h5
