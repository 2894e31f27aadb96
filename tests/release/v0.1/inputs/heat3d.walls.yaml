grid: {n_cell: [7, 6, 5], lo: [-1, 0, 2], hi: [0.4, 0.9, 3]}
boundary:
  x: {lo: {dirichlet: y * sin(40 * t)}, hi: {robin: {a: 2, b: 1, c: z}}}
  y: {lo: {neumann: 1 + t}, hi: odd}
  z: {lo: even, hi: {extrapolate: 1}}
heat: {initial: x * y + sin(7 * z), source: exp(-x^2)}
time: {dt: 0.003, stop_time: 0.04}
plot: {interval: 0.0125}
history: {interval: 0.01}
