cimport cython
from libc cimport math

ctypedef const double[:] Values
ctypedef const double[:, :] Table
ctypedef const long[:] Indices
ctypedef const unsigned char[:] Flags

cdef double _NOT_HEARD

@cython.locals(
    listed="long[:, ::1]", level_dbm=Table, own=Indices, up=Flags, robot=long, cell=long,
    place=long, weaker=long, other=long,
)
cpdef candidates(seen)
@cython.locals(
    cell="long[::1]", scan="unsigned char[::1]", robots=long, places=long,
    robot=long, place=long, offered=bint,
)
cpdef chosen(const long[:, ::1] listed, Indices choice)
@cython.locals(
    row="float[:, ::1]", level_dbm=Table, load=Values, robot_m=Table,
    cell_m=Table, velocity_mps=Table, offered_bps=Table, delay_s=Table, airtime=Table,
    qos_met=Flags, busy=Flags, scan_age_s=Values, power_w=Values, most_w=double, failing=long,
    robot=long, cell=long, place=long, way=long,
)
cpdef features(seen, const long[:, ::1] listed, Values noise_dbm, Values carries)
cdef double _squashed(double value, double half) noexcept
