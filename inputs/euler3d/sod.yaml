# Sod's shock tube.
grid:
  n_cell: [400, 1, 1]
boundary: {x: outflow}
euler:
  density: "x < 0.5 ? 1 : 0.125"
  pressure: "x < 0.5 ? 1 : 0.1"
time:
  method: hancock
  stop_time: 0.2
plot: {prefix: sod, interval: 0.02}
