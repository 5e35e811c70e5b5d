# yaml-language-server: $schema=scenario.schema.json
# 40 carriers that send video among racks, on 100 m by 100 m, with 6 access points on 3 channels.
version: 2
setting: warehouse
duration_s: 120

fleet:
  size: 40

mobility:
  speed_mps: 1
  tasks: random

traffic:
  uplink_bps: 1500000  # compressed 720p video
  downlink_bps: 100000
  deadline_s: 0.15

radio:
  access: wifi
  standard: ax
  path_loss: {slope_db: 22}
  wall_loss_db: 5  # for each rack
  shadowing_db: 3

# Under the ceiling, above aisles. Two that share a channel are far apart.
cells:
  - {name: ap_1, x_m: 17.5, y_m: 22.5, z_m: 6, channel: 36}
  - {name: ap_2, x_m: 52.5, y_m: 22.5, z_m: 6, channel: 40}
  - {name: ap_3, x_m: 82.5, y_m: 22.5, z_m: 6, channel: 44}
  - {name: ap_4, x_m: 17.5, y_m: 77.5, z_m: 6, channel: 40}
  - {name: ap_5, x_m: 47.5, y_m: 77.5, z_m: 6, channel: 44}
  - {name: ap_6, x_m: 82.5, y_m: 77.5, z_m: 6, channel: 36}

site:
  columns: 100
  rows: 100
  tile_m: 1
  rack_pattern: {i: 4, j: 2, columns: 2, rows: 8, aisle_columns: 3, aisle_rows: 3}
  rack_height_m: 4
  racks_block_radio: true
