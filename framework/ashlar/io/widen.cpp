#include "ashlar/io/widen.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace ashlar::detail::h5 {
namespace {

// IEEE 754's binary16: a sign, 5 bits of exponent with a bias of 15, and 10 of fraction.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const std::uint32_t magnitude = bits & 0x7FFFU;
    const std::uint32_t rebias = magnitude >= 0x7C00U ? 255 - 31 : 127 - 15;
    const float size = magnitude < 0x400U ? static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F
                                          : std::bit_cast<float>((magnitude << 13U) + (rebias << 23U));
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(size) | (bits & 0x8000U) << 16U);
  }
};

bool is_half(hid_t type) {
  std::array<std::size_t, 5> fields{};
  check(H5Tget_fields(type, fields.data(), &fields[1], &fields[2], &fields[3], &fields[4]), "H5Tget_fields");
  return fields == std::array<std::size_t, 5>{15, 10, 5, 0, 10} && H5Tget_ebias(type) == 15;
}

std::uint8_t byteswap(std::uint8_t bits) { return bits; }
std::uint16_t byteswap(std::uint16_t bits) { return __builtin_bswap16(bits); }
std::uint32_t byteswap(std::uint32_t bits) { return __builtin_bswap32(bits); }
std::uint64_t byteswap(std::uint64_t bits) { return __builtin_bswap64(bits); }

// It starts from the end, so that no number is overwritten before it is read.
template <class Number, class Bits, bool swapped>
void widen(double* values, std::size_t count) {
  if (std::is_same_v<Number, double> && !swapped) return;
  std::array<Bits, 1024> block;
  while (count > 0) {
    const std::size_t length = std::min(count, block.size());
    count -= length;
    std::memcpy(block.data(), reinterpret_cast<const char*>(values) + count * sizeof(Bits),
                length * sizeof(Bits));
    for (std::size_t n = 0; n < length; ++n)
      values[count + n] = static_cast<double>(std::bit_cast<Number>(swapped ? byteswap(block[n]) : block[n]));
  }
}

template <class Number, class Bits>
Widen in_order_of(hid_t type) {
  const bool swapped = (H5Tget_order(type) == H5T_ORDER_BE) != (std::endian::native == std::endian::big);
  return swapped ? widen<Number, Bits, true> : widen<Number, Bits, false>;
}

template <class Bits>
Widen for_integer(hid_t type) {
  return H5Tget_sign(type) == H5T_SGN_2 ? in_order_of<std::make_signed_t<Bits>, Bits>(type)
                                        : in_order_of<Bits, Bits>(type);
}

}  // namespace

Widen widen_from(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_ENUM) return widen_from(Handle(H5Tget_super(type), "H5Tget_super"));
  const auto is = [&](hid_t other) { return H5Tequal(type, other) > 0; };
  if (is(H5T_IEEE_F64LE) || is(H5T_IEEE_F64BE)) return in_order_of<double, std::uint64_t>(type);
  if (is(H5T_IEEE_F32LE) || is(H5T_IEEE_F32BE)) return in_order_of<float, std::uint32_t>(type);
  const std::size_t size = H5Tget_size(type);
  if (kind == H5T_FLOAT && size == 2 && is_half(type)) return in_order_of<Half, std::uint16_t>(type);
  if (kind != H5T_INTEGER || H5Tget_precision(type) != 8 * size) return nullptr;
  if (size == 1) return for_integer<std::uint8_t>(type);
  if (size == 2) return for_integer<std::uint16_t>(type);
  if (size == 4) return for_integer<std::uint32_t>(type);
  return size == 8 ? for_integer<std::uint64_t>(type) : nullptr;
}

}  // namespace ashlar::detail::h5
