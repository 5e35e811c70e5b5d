# Three cells on one FDD carrier, and robots that receive far more than they send.
version: 2
extends: disaster
duration_s: 60
site: {radius_m: 300, ruins: []}
radio: {access: cellular, channel: 3gpp_umi, carrier_hz: 1.8e9, bandwidth_mhz: 10}
cells:
  - {name: north, x_m: 0, y_m: 170}
  - {name: west, x_m: -150, y_m: -90}
  - {name: east, x_m: 150, y_m: -90}
fleet: {size: 14, drone_share: 0}
traffic: {uplink_bps: 2e5, downlink_bps: 2.5e6, deadline_s: 0.15}
