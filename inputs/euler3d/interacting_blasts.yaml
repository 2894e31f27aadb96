# Woodward and Colella's two interacting blast waves, between solid walls.
grid:
  n_cell: [2400, 1, 1]
boundary: {x: reflect}
euler:
  density: 1
  pressure: "x < 0.1 ? 1000 : x < 0.9 ? 0.01 : 100"
time:
  method: hancock
  stop_time: 0.038
plot: {prefix: interacting_blasts, interval: 0.002}
