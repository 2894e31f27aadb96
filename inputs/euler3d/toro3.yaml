# Toro's test 3: a shock of Mach 198, with the contact close behind it.
grid:
  n_cell: [400, 1, 1]
boundary: {x: outflow}
euler:
  density: 1
  pressure: "x < 0.5 ? 1000 : 0.01"
time:
  method: hancock
  stop_time: 0.012
plot: {prefix: toro3, interval: 0.0012}
