# Toro's test 2: two rarefactions that leave almost a vacuum between them.
grid:
  n_cell: [400, 1, 1]
boundary: {x: outflow}
euler:
  density: 1
  vx: "x < 0.5 ? -2 : 2"
  pressure: 0.4
time:
  method: hancock
  stop_time: 0.15
plot: {prefix: toro2, interval: 0.015}
