# Sod's shock tube, on 100 cells and four more levels, which are as accurate as 1600 cells.
grid:
  n_cell: [100, 1, 1]
boundary: {x: outflow}
euler:
  density: "x < 0.5 ? 1 : 0.125"
  pressure: "x < 0.5 ? 1 : 0.1"
time:
  method: hancock
  stop_time: 0.2
amr:
  max_level: 4
  refine:
    - {relative_gradient: density, above: 0.01}
plot: {prefix: refined_sod, interval: 0.02}
