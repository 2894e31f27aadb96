grid: {n_cell: [24, 1, 1]}
boundary: {x: {lo: {dirichlet: sin(10 * t)}, hi: {neumann: 0}}}
wave: {u: 0}
time: {dt: 0.02, nsteps: 30}
plot: {every: 15}
history: {every: 10}
