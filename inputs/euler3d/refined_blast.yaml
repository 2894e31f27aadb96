# The blast of blast.yaml, on 128^3 cells and two more levels that follow its shock and its contact.
grid: {n_cell: 128, lo: -0.5, hi: 0.5}
euler:
  gamma: 5/3
  density: 1
  pressure: "x^2 + y^2 + z^2 < 0.01 ? 10 : 0.1"
time: {method: hancock, stop_time: 0.1}
amr:
  max_level: 2
  block: 16
  subcycle: false
  refine:
    - {relative_gradient: density, above: 0.1}
