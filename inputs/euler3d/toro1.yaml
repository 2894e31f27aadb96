# Toro's test 1: Sod's tube with a sonic point in its rarefaction.
grid:
  n_cell: [400, 1, 1]
boundary: {x: outflow}
euler:
  density: "x < 0.3 ? 1 : 0.125"
  vx: "x < 0.3 ? 0.75 : 0"
  pressure: "x < 0.3 ? 1 : 0.1"
time:
  method: hancock
  stop_time: 0.2
plot: {prefix: toro1, interval: 0.02}
