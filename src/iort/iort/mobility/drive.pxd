cimport cython
from libc cimport math

ctypedef const double[:] Values
ctypedef const double[:, :] Vectors

cdef double _PI

cdef double wrapped(double angle_rad) noexcept

@cython.final
cdef class Courses:
    cdef const unsigned char[::1] _grounded
    cdef double[:, :, ::1] _wandering
    cdef double _horizon_s, _max_speed_mps, _climb_mps, _low_m, _high_m

    @cython.locals(
        course="double[:, ::1]", east=double, north=double, up=double, altitude_m=double,
        speed_mps=double, heading_rad=double,
    )
    cpdef desired(self, Vectors position_m, Vectors desired_mps)
    @cython.locals(velocity_mps="double[:, ::1]", speed_mps=double, heading_rad=double)
    cpdef velocity_mps(self, const double[:, ::1] course)

@cython.final
cdef class Drive:
    cdef readonly double gain_per_s
    cdef const unsigned char[::1] _differential, _flying
    cdef double _slot_s, _max_speed_mps, _turn_rad_s, _lateral_mps2

    @cython.locals(
        linear_mps="double[:, ::1]", turn_rad_s="double[::1]", posed=bint, axis=Py_ssize_t,
        yaw=double, forward=double, left=double, up=double,
    )
    cpdef command(
        self, Vectors position_m, Vectors velocity_mps, Values yaw_rad, Vectors wanted_mps,
        Vectors target_m, double speed_step_mps,
    )
    @cython.locals(
        next_m="double[:, ::1]", velocity_mps="double[:, ::1]", next_rad="double[::1]",
        axis=Py_ssize_t, yaw=double,
    )
    cpdef advance(self, Vectors position_m, Values yaw_rad, Vectors linear_mps, Values turn_rad_s)

cdef double _known(double value) noexcept
cdef double _length(double x, double y, double z) noexcept
