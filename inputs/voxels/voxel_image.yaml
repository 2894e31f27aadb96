# The effective conductivity of a voxel image along x. Run voxel_image.py first, which makes the image.
# The sample is a unit cube with one degree across it, so flow_xlo in the summary is that conductivity.
# At any other size it is flow_xlo times the length, over the area and the difference in temperature.
define:
  label: {file: voxel_image.h5, dataset: labels}
grid: {n_cell: 64}
boundary:
  x: {lo: {dirichlet: 1}, hi: {dirichlet: 0}}
  y: insulated
  z: insulated
heat: {conductivity: "label == 1 ? 30 : 0.2"}
time: {method: steady}
