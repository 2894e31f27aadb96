grid: {n_cell: [8, 8, 4]}
heat: {initial: 2, source: 40 * sin(2*pi*x) * cos(2*pi*y)}
time: {method: steady}
plot: {prefix: plt}
history: {every: 1}
