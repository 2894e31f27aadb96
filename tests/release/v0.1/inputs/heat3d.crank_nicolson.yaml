grid: {n_cell: [12, 10, 1]}
boundary: {x: {lo: {dirichlet: 1 + t}, hi: odd}, y: even}
heat: {initial: 1 - x + cos(pi * y), diffusivity: 0.2 + x * y, source: 1}
time: {method: crank_nicolson, dt: 0.01, nsteps: 8}
plot: {every: 4}
history: {file: history.csv}
