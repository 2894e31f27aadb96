# The blast of sedov.yaml, on 32^3 cells and two more levels that follow its shock.
define: {core: 0.05}
grid:
  n_cell: 32
boundary: {x: reflect, y: reflect, z: reflect}
euler:
  density: 1
  pressure: "x^2 + y^2 + z^2 < core^2 ? 0.4 / (4/3 * pi * core^3) : 1e-5"
time:
  method: hancock
  stop_time: 0.7
amr:
  max_level: 2
  refine:
    - {relative_gradient: energy, above: 0.2}
plot: {prefix: refined_sedov, interval: 0.1}
history: {file: refined_sedov.csv, every: 10}
