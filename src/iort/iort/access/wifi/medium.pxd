cimport cython

cdef double PREAMBLE_SINR

@cython.final
cdef class Medium:
    cdef Py_ssize_t member_count, _robots, _on_air_count
    cdef double detection_s, _sensitivity_w
    cdef const double[:, ::1] _gain, _robot_gain, _cell_gain, _overlap, _overlap_20mhz
    cdef double[:, ::1] _levels_w
    cdef int[:, ::1] listeners
    cdef Py_ssize_t[::1] members, row, listener_count, cell, receiver, first_lost
    cdef Py_ssize_t[::1] _group, _on_air, _locked, _packets, _next_packet, _lost
    cdef double[::1] power_w, interference_w, _noise_w, _sent_s, _locked_from_s
    cdef double[::1] _locked_until_s, _tolerated_w, _payload_s, _packet_s, _checked_s

    cdef open(self, const double[:, ::1] gain, const double[:, ::1] robot_gain)
    cdef bint is_link(self, double level_w, Py_ssize_t cell) noexcept
    cdef void gather(self, Py_ssize_t group, double now_s) noexcept
    cdef inline bint stands_out(self, Py_ssize_t node, Py_ssize_t sender) noexcept
    cdef void pause(self, double now_s) noexcept
    @cython.locals(other=Py_ssize_t, i=Py_ssize_t)
    cdef void begin(
        self, Py_ssize_t node, Py_ssize_t receiver, double tolerated_w, double now_s, double end_s
    ) noexcept
    cdef void fill(
        self, Py_ssize_t node, Py_ssize_t packets, double payload_s, double packet_s
    ) noexcept
    @cython.locals(kept=Py_ssize_t)
    cdef Py_ssize_t end(self, Py_ssize_t node, double now_s) noexcept
    cdef bint acknowledge(
        self, Py_ssize_t node, Py_ssize_t sender, double min_sinr, double now_s, double end_s
    ) noexcept
    @cython.locals(count=Py_ssize_t)
    cdef void _find_listeners(self, Py_ssize_t node) noexcept
    cdef inline double _level_w(self, Py_ssize_t sender, Py_ssize_t node) noexcept
    cdef inline double _path_gain(self, Py_ssize_t node, Py_ssize_t other) noexcept
    @cython.locals(earlier=bint)
    cdef bint _hears_another(self, Py_ssize_t node, double now_s) noexcept
    @cython.locals(free=bint)
    cdef void _offer(self, Py_ssize_t node, Py_ssize_t sender, double now_s, double end_s) noexcept
    cdef bint _detects(self, Py_ssize_t node, Py_ssize_t sender) noexcept
    cdef inline void _block(self, Py_ssize_t node, double end_s) noexcept
    cdef void _put_on_air(self, Py_ssize_t node, double now_s) noexcept
    cdef inline void _interfere(self, Py_ssize_t node, double change_w, double now_s) noexcept
    @cython.locals(first=Py_ssize_t, last=Py_ssize_t)
    cdef void _corrupt(self, Py_ssize_t node, double from_s, double to_s) noexcept
