# LeBlanc's shock tube: the density falls by a factor of 1e3, and the pressure by 1e9.
grid:
  n_cell: [900, 1, 1]
  hi: [9, 1, 1]
boundary: {x: outflow}
euler:
  gamma: 5/3
  density: "x < 3 ? 1 : 1e-3"
  pressure: "x < 3 ? 2/3 * 1e-1 : 2/3 * 1e-10"
time:
  method: hancock
  stop_time: 6
plot: {prefix: leblanc, interval: 0.6}
