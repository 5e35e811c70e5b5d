cimport cython
from libc cimport math

cdef double _FRONT_TO_BACK_DB, _RAD_PER_DEG

@cython.locals(
    azimuth_rad=double, tilt_rad=double, width_rad=double, height_rad=double, gain_dbi=double
)
cdef _fill_gains(sector, const double[:, :] offset_m, double[:] gain_db)
