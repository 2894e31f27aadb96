grid: {n_cell: [16, 12, 1], max_grid_size: 8}
boundary:
  x: {lo: {dirichlet: sin(pi * y)}, hi: {robin: {a: 5, b: 1, c: 10}}}
  y: {lo: even, hi: {neumann: -0.5}}
heat: {diffusivity: "x < 0.5 ? 1 : 10", source: 3 * x}
time: {method: steady}
plot: {prefix: plt}
history: {every: 1}
