# A hot spot spreads through a periodic cube.
grid:
  n_cell: 32
  max_grid_size: 16
heat:
  initial: 1 + exp(-((x-0.5)^2 + (y-0.5)^2 + (z-0.5)^2) / 0.01)
time:
  dt: 1e-5
  nsteps: 1000
plot:
  prefix: plt
  every: 100
