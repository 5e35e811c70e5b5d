cimport cython
from libc cimport math

cdef double _NIMBLE_MPS, _SWERVE_S, _CLEARANCE_RADII, _PI
cdef Py_ssize_t _TRIES

@cython.final
cdef class Ground:
    cdef double inner_radius_m, _radius_m, _robot_radius_m, _room_m
    cdef double[:, ::1] near, _obstacles_m
    cdef Py_ssize_t count
    cdef Py_ssize_t[::1] _wheeled

    @cython.locals(
        looking="Py_ssize_t[::1]", draws="double[:, ::1]", count=Py_ssize_t, tried=Py_ssize_t,
        each=Py_ssize_t, other=Py_ssize_t, free=bint,
    )
    cpdef bint place(self, double[:, :, ::1] placed_m, Py_ssize_t robot, rng) except -1
    @cython.locals(other=Py_ssize_t, each=Py_ssize_t, contact_m=double)
    cdef void look(
        self, double[:, ::1] fleet, Py_ssize_t first, Py_ssize_t robot, double speed_mps,
        double reach_m,
    ) noexcept
    cdef bint moves(self, Py_ssize_t neighbour) noexcept
    @cython.locals(free_m=double, fixed_m=double, each=Py_ssize_t)
    cdef (double, double) cast(
        self, double x_m, double y_m, double east, double north, double speed_mps
    ) noexcept
    cdef inline double _to_edge_m(self, double x_m, double y_m, double east, double north) noexcept
    cdef inline double _to_contact_m(
        self, Py_ssize_t neighbour, double east, double north, double speed_mps, double free_m
    ) noexcept
    cdef void _add(
        self, double east_m, double north_m, double east_mps, double north_mps, double contact_m
    ) noexcept

cdef bint _within(double east_m, double north_m, double distance_m) noexcept
