grid: {n_cell: [12, 10, 1], max_grid_size: 5}
boundary: {x: {lo: {dirichlet: 0}, hi: {dirichlet: 1}}, y: {extrapolate: 0}}
heat:
  initial: x^2
  diffusivity: "y > 0.8 ? 0 : x < 0.5 ? 1 + y : 10"
time: {cfl: 0.7, nsteps: 30}
plot: {prefix: plt}
history: {every: 10}
