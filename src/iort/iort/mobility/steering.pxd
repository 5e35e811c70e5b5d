cimport cython
from libc cimport math

from iort.mobility cimport drive
from iort.mobility.ground cimport Ground

cdef Py_ssize_t _RAYS, _RIGHT, _LEFT, _ALL, _FIXED
cdef double _SWEEP_RAD, _BLOCKED_COST_RAD, _SWEEP_COST_RAD, _TURN_COST, _CREEP_MPS, _BRAKING_SHARE
cdef double _NOT_CAST

@cython.final
cdef class Steering:
    cdef Ground _ground
    cdef Py_ssize_t _robots, _robot
    cdef double _braking_mps2, _lateral_mps2, _margin_m, _speed_mps, _east, _north
    cdef const unsigned char[::1] _grounded
    cdef double[::1] _ray_rad, _cos, _sin
    cdef double[:, ::1] _fleet, _lengths_m

    cpdef double lookahead_m(self, double speed_mps) noexcept
    @cython.locals(
        robot=Py_ssize_t, world=Py_ssize_t, first=Py_ssize_t, present_rad=double, turn_rad=double,
        next_rad=double, allowed_mps=double, safe_mps=double, east_mps=double, north_mps=double,
    )
    cpdef steer(
        self, const double[:, :] position_m, const double[:, :] velocity_mps,
        const double[:] yaw_rad, double[:, ::1] course,
    )
    cdef bint _must_avoid(
        self, Py_ssize_t first, Py_ssize_t robot, double present_rad, double turn_rad,
        double speed_mps,
    ) noexcept
    cdef void _aim(
        self, Py_ssize_t robot, double present_rad, double turn_rad, double speed_mps
    ) noexcept
    cdef inline double _free_m(self, Py_ssize_t kind, Py_ssize_t ray) noexcept
    @cython.locals(
        best=Py_ssize_t, kind=Py_ssize_t, wheeled=bint, off_rad=double, turn_cost_rad=double,
        cost_rad=double, least_rad=double,
    )
    cdef Py_ssize_t _best_ray(self, Py_ssize_t robot) noexcept
    @cython.locals(least_m=double, ray=Py_ssize_t, last=Py_ssize_t)
    cdef double _least_swept_m(self, Py_ssize_t kind, double until_rad) noexcept
    cdef inline double _stoppable_mps(self, double free_m) noexcept
