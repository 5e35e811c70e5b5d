# The cells that one robot hears, from its radio driver. It may list any of them, in any order.

int64[] cell_id             # [cell] the radio's own ids, which the scenario's radio_id maps
float64[] rsrp_dbm          # [cell] wideband, or [cell, subchannel], in dBm; NaN where unheard
