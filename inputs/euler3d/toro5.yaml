# Toro's test 5: test 3 in the frame in which its contact stands still.
grid:
  n_cell: [400, 1, 1]
boundary: {x: outflow}
euler:
  density: 1
  vx: -19.59745
  pressure: "x < 0.8 ? 1000 : 0.01"
time:
  method: hancock
  stop_time: 0.012
plot: {prefix: toro5, interval: 0.0012}
