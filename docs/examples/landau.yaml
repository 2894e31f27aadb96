# A wave of k = 0.5. By linear theory its frequency is 1.416, and its amplitude falls at the rate 0.153.
grid: {n_cell: [64, 1, 1], hi: [4*pi, 1, 1]}
time: {dt: 0.1, stop_time: 15}
history: {file: landau.csv}
