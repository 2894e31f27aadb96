# A dam breaks in a channel 8 m long.
grid: {n_cell: [400, 1, 1], lo: -4, hi: 4}
boundary: {x: reflect}
water: {depth: "x < 0 ? 2 : 0.1"}
time: {stop_time: 0.5}
plot: {prefix: dam, interval: 0.1}
