cimport cython

from iort.access.lehmer cimport Lehmer

cdef double INFINITY

@cython.final
cdef class Queues:
    cdef readonly double packet_bits, start_s, end_s, last_arrival_s
    cdef readonly Py_ssize_t[::1] length, first_flow, next_flow
    cdef Py_ssize_t _limit
    cdef double _max_age_s
    cdef Lehmer _random
    cdef double[:, ::1] _arrived_s
    cdef Py_ssize_t[::1] _head
    cdef double[::1] _deadline_s, _jitter, _due, _gap_s, _next_s, _served, _lost, _late, _delays_s

    cpdef open(self, const double[::1] offered_bps, const Py_ssize_t[::1] buffer, double slot_s)
    cpdef double oldest_s(self, Py_ssize_t flow) noexcept
    cpdef double expiry_s(self, Py_ssize_t flow, Py_ssize_t place) noexcept
    @cython.locals(held=Py_ssize_t, room=Py_ssize_t)
    cpdef void admit(self, Py_ssize_t buffer, double now_s) noexcept
    cpdef void serve(self, Py_ssize_t flow, Py_ssize_t packets, double first_s, double spacing_s) noexcept
    cpdef void discard(self, Py_ssize_t flow) noexcept
    @cython.locals(values="double[:, :, ::1]", on_time="unsigned char[::1]", robot=Py_ssize_t, way=Py_ssize_t)
    cpdef close(self)
    cdef double _most_arrivals(self, Py_ssize_t flow, double by_s) noexcept
    @cython.locals(kept=Py_ssize_t, lost=Py_ssize_t, place=Py_ssize_t, due=double)
    cdef Py_ssize_t _arrive(self, Py_ssize_t flow, double by_s, double now_s, Py_ssize_t room) noexcept
    cdef Py_ssize_t _next_to_arrive(self, Py_ssize_t buffer, double by_s) noexcept
    cdef void _remove(self, Py_ssize_t flow) noexcept
