# A hot cube is dropped into a bath at 0, and cools by convection with a Biot number of 2: dphi/dn = -2 phi.
# The exact solution is the product of three plane walls' series.
grid:
  n_cell: 64
  lo: -1
  hi: 1
boundary:
  x: &convective {robin: {a: 2, b: 1, c: 0}}
  y: *convective
  z: *convective
heat:
  initial: 1
time:
  stop_time: 0.2
plot:
  prefix: cube
  every: 200
