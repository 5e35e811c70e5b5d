# A depot of 140 m by 80 m, with five small cells on two TDD carriers.
version: 2
setting: warehouse
duration_s: 60
site:
  columns: 140
  rows: 80
  tile_m: 1
  rack_pattern: {i: 5, j: 4, columns: 18, rows: 2, aisle_columns: 4, aisle_rows: 3}
planner: {name: shortest}
mobility: {speed_mps: 1, tasks: random}
radio:
  access: cellular
  channel: 3gpp_inf
  carrier_hz: 3.8e9
  bandwidth_mhz: 20
  tdd_uplink_share: 0.5
  cell_power_dbm: 27
cells:
  - {name: cell_1, x_m: 25, y_m: 12.5, z_m: 8, channel: 1}
  - {name: cell_2, x_m: 113, y_m: 12.5, z_m: 8, channel: 2}
  - {name: cell_3, x_m: 69, y_m: 42.5, z_m: 8, channel: 1}
  - {name: cell_4, x_m: 25, y_m: 67.5, z_m: 8, channel: 2}
  - {name: cell_5, x_m: 113, y_m: 67.5, z_m: 8, channel: 1}
fleet: {size: 22}
traffic: {uplink_bps: 1.2e6, downlink_bps: 4e5, deadline_s: 0.15}
