# A step from 2 down to 0 is a shock that moves at speed 1.
grid: {n_cell: [200, 1, 1]}
boundary: {x: {extrapolate: 0}}
burgers: {initial: "x < 0.25 ? 2 : 0"}
time: {stop_time: 0.5}
plot: {prefix: burgers, interval: 0.05}
history: {file: burgers.csv, every: 10}
