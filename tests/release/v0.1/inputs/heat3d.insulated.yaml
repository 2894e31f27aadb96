grid: {n_cell: [8, 6, 4]}
boundary: {x: even, y: even}
heat: {initial: x + y^2 + cos(2*pi*z), diffusivity: 2}
time: {method: backward_euler, dt: 0.01, nsteps: 4, tolerance: 1e-11}
plot: {every: 4}
history: {every: 2}
