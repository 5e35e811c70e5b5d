cimport cython

from iort.access.packet_queues cimport Queues

cdef double FRAME_S, WINDOW_S, HEADER_BITS, INFINITY, TOLERANCE_BLOCKS
cdef Py_ssize_t UP, DOWN, CQIS, ITERATIONS

@cython.final
cdef class ProportionalFair:
    cdef Queues _queues
    cdef Py_ssize_t _robots, _cells, _count
    cdef double _blocks, _p0_w, _alpha, _min_level_w, _packet_bits, _taken
    cdef const double[:, ::1] _gain
    cdef const Py_ssize_t[::1] _cell
    cdef double[:, ::1] _coupling, _cross_gain, _min_sinr, _block_bps, _links, _load
    cdef double[::1] _noise_w, _time_share, _signal_w, _limit_w, _sent_w, _radiated_w
    cdef double[::1] _cell_noise_w, _robot_noise_w, _mean_bps, _credit_bits, _granted
    cdef double[::1] _offset, _bps, _used, _own_gain
    cdef double[::1] _sounding_sinr, _sounding_noise_w, _members
    cdef bint _sounds
    cdef Py_ssize_t[::1] _first, _next, _active, _top_cqi

    @cython.locals(frames=Py_ssize_t, frame=Py_ssize_t, way=Py_ssize_t, c=Py_ssize_t, memory=double)
    cpdef step(
        self, const double[:, ::1] gain, const Py_ssize_t[::1] cell, const double[::1] power_w,
        const double[::1] cell_power_w, const double[::1] away, const double[::1] backhaul_bps,
        double slot_s,
    )
    cdef void _attach(self, const double[::1] power_w, const double[::1] cell_power_w) noexcept
    @cython.locals(cqi=Py_ssize_t)
    cdef void _sound(self) noexcept
    cdef inline double _sounding_w(self, Py_ssize_t robot) noexcept
    @cython.locals(sent_w=double)
    cdef void _interfere(self) noexcept
    @cython.locals(total=double, i=Py_ssize_t)
    cdef double _request(
        self, Py_ssize_t cell, Py_ssize_t way, const double[::1] away, double elapsed, double now_s
    ) noexcept
    cdef void _share(self) noexcept
    @cython.locals(low=double, high=double, level=double, excess=double, slope=Py_ssize_t)
    cdef double _level(self) noexcept
    @cython.locals(total_bps=double, scale=double, total=double)
    cdef double _send(self, Py_ssize_t way, double backhaul_bps, double now_s) noexcept
    @cython.locals(packets=Py_ssize_t)
    cdef void _deliver(self, Py_ssize_t flow, double bits, double now_s) noexcept
    @cython.locals(best_bps=double, way=Py_ssize_t, cqi=Py_ssize_t, reached=Py_ssize_t)
    cdef double _rate_bps(self, Py_ssize_t flow, double blocks, double wanted_bps) noexcept
    cdef inline double _noise(self, Py_ssize_t flow) noexcept
    cdef void _report(self, Py_ssize_t frames) noexcept
