# A blast in a periodic cube, as the benchmark runs it.
grid: {n_cell: 64, lo: -0.5, hi: 0.5}
euler:
  gamma: 5/3
  density: 1
  pressure: "x^2 + y^2 + z^2 < 0.1^2 ? 10 : 0.1"
time: {method: hancock, stop_time: 0.1}
